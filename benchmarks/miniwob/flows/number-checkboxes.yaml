version: 1
task: Draw the number "1" in the checkboxes using the example on the right and press Submit when finished.
url: http://127.0.0.1/miniwob/number-checkboxes.html?seed=1
steps:
  - click: {role: checkbox, label: '', nth: 3, of: 28}
    then: {checked: true}
  - click: {role: checkbox, label: '', nth: 6, of: 28}
    then: {checked: true}
  - click: {role: checkbox, label: '', nth: 7, of: 28}
    then: {checked: true}
  - click: {role: checkbox, label: '', nth: 11, of: 28}
    then: {checked: true}
  - click: {role: checkbox, label: '', nth: 15, of: 28}
    then: {checked: true}
  - click: {role: checkbox, label: '', nth: 19, of: 28}
    then: {checked: true}
  - click: {role: checkbox, label: '', nth: 23, of: 28}
    then: {checked: true}
  - click: {role: checkbox, label: '', nth: 27, of: 28}
    then: {checked: true}
  - click: {role: button, label: Submit}
