version: 1
task: Select nothing and click Submit.
url: http://127.0.0.1/miniwob/click-checkboxes-transfer.html?seed=1
steps:
  - click: {role: button, label: Submit}
