version: 1
task: Click on the "Ok" button.
url: http://127.0.0.1/miniwob/click-button.html?seed=1
steps:
  - click: {role: button, label: Ok}
