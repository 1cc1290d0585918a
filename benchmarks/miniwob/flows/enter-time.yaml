version: 1
task: Enter 8:04 PM as the time and press submit.
url: http://127.0.0.1/miniwob/enter-time.html?seed=1
steps:
  - type_text: {role: textbox, label: ''}
    text: '20:04'
  - click: {role: button, label: Submit}
