version: 1
task: Enter 10/11/2011 as the date and hit submit.
url: http://127.0.0.1/miniwob/enter-date.html?seed=1
steps:
  - type_text: {role: textbox, label: ''}
    text: '2011-10-11'
  - click: {role: button, label: Submit}
