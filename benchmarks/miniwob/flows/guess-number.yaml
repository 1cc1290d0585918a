version: 1
task: Guess the number between 0-9 and press Submit. Use the feedback below to find the right number.
url: http://127.0.0.1/miniwob/guess-number.html?seed=1
steps:
  - type_text: {role: spinbutton, label: ''}
    text: '5'
  - click: {role: button, label: Submit}
    then: {text: The number is lower than, changed: true}
  - type_text: {role: spinbutton, label: ''}
    text: '2'
  - click: {role: button, label: Submit}
    then: {changed: true}
  - type_text: {role: spinbutton, label: ''}
    text: '1'
  - click: {role: button, label: Submit}
    then: {changed: true}
