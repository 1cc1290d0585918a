version: 1
task: Select kQHh8j, SaIGD, wjy8, 4tF, oB, 2uMiJWr and click Submit.
url: http://127.0.0.1/miniwob/click-checkboxes-large.html?seed=1
steps:
  - click: {role: checkbox, label: SaIGD}
    then: {checked: true}
  - click: {role: checkbox, label: kQHh8j}
    then: {checked: true}
  - click: {role: checkbox, label: oB}
    then: {checked: true}
  - click: {role: checkbox, label: 2uMiJWr}
    then: {checked: true}
  - click: {role: checkbox, label: wjy8}
    then: {checked: true}
  - click: {role: checkbox, label: 4tF}
    then: {checked: true}
  - click: {role: button, label: Submit}
