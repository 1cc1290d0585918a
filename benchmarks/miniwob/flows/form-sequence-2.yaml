version: 1
task: Check the 1st radio button and enter the number "3" into the 2nd textbox.
url: http://127.0.0.1/miniwob/form-sequence-2.html?seed=1
steps:
  - click: {role: radio, label: '', nth: 1, of: 3}
    then: {checked: true}
  - type_text: {role: textbox, label: '', nth: 2, of: 3}
    text: '3'
  - click: {role: button, label: Submit}
