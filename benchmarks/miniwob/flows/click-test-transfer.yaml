version: 1
task: Click button ONE.
url: http://127.0.0.1/miniwob/click-test-transfer.html?seed=1
steps:
  - click: {role: button, label: ONE}
