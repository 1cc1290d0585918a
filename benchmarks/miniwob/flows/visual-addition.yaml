version: 1
task: Type the total number of blocks into the textbox and press Submit.
url: http://127.0.0.1/miniwob/visual-addition.html?seed=1
steps:
  - type_text: {role: textbox, label: ''}
    text: '5'
  - click: {role: button, label: Submit}
