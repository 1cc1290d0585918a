version: 1
task: Enter "aIGD" into the text field and press Submit.
url: http://127.0.0.1/miniwob/enter-text-dynamic.html?seed=1
steps:
  - type_text: {role: textbox, label: ''}
    text: aIGD
  - click: {role: button, label: Submit}
