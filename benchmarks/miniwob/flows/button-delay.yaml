version: 1
task: Click button ONE, wait 1 seconds, then click button TWO.
url: http://127.0.0.1/miniwob/button-delay.html?seed=1
steps:
  - click: {role: button, label: ONE}
  - wait: 0.9
  - click: {role: button, label: TWO}
