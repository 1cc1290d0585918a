version: 1
task: Select DKkQH and click Submit.
url: http://127.0.0.1/miniwob/click-checkboxes.html?seed=1
steps:
  - click: {role: checkbox, label: DKkQH}
    then: {checked: true}
  - click: {role: button, label: Submit}
