version: 1
task: Select words similar to brave, chubby, depraved and click Submit.
url: http://127.0.0.1/miniwob/click-checkboxes-soft.html?seed=1
steps:
  - click: {role: checkbox, label: brave}
    then: {checked: true}
  - click: {role: checkbox, label: wicked}
    then: {checked: true}
  - click: {role: checkbox, label: fat}
    then: {checked: true}
  - click: {role: button, label: Submit}
