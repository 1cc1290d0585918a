version: 1
task: Enter the value of Color into the text field and press Submit.
url: http://127.0.0.1/miniwob/read-table.html?seed=1
steps:
  - type_text: {role: textbox, label: ''}
    text: gray
  - click: {role: button, label: Submit}
