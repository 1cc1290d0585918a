version: 1
task: Copy the text from the 1st text area below and paste it into the text input, then press Submit.
url: http://127.0.0.1/miniwob/copy-paste-2.html?seed=1
steps:
  - click: {role: textbox, label: '', nth: 1, of: 4}
  - press_key: Control+a Control+c
  - click: {role: textbox, label: '', nth: 4, of: 4}
  - press_key: Control+v
  - click: {role: button, label: Submit}
