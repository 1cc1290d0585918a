version: 1
task: Type "JERALD" in all lower case letters in the text input and press Submit.
url: http://127.0.0.1/miniwob/enter-text-2.html?seed=1
steps:
  - type_text: {role: textbox, label: ''}
    text: jerald
  - click: {role: button, label: Submit}
