version: 1
task: Enter "Jerald" into the text field and press Submit.
url: http://127.0.0.1/miniwob/enter-text.html?seed=1
steps:
  - type_text: {role: textbox, label: ''}
    text: Jerald
  - click: {role: button, label: Submit}
