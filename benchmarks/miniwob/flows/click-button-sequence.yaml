version: 1
task: Click button ONE, then click button TWO.
url: http://127.0.0.1/miniwob/click-button-sequence.html?seed=1
steps:
  - click: {role: button, label: ONE}
  - click: {role: button, label: TWO}
