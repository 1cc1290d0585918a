version: 1
task: Copy the text in the textarea below, paste it into the textbox and press Submit.
url: http://127.0.0.1/miniwob/copy-paste.html?seed=1
steps:
  - click: {role: textbox, label: '', nth: 1, of: 2}
  - press_key: Control+a Control+c
  - click: {role: textbox, label: '', nth: 2, of: 2}
  - press_key: Control+v
  - click: {role: button, label: Submit}
