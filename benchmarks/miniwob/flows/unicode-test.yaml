version: 1
task: Click on the "Cancél" button.
url: http://127.0.0.1/miniwob/unicode-test.html?seed=1
steps:
  - click: {role: button, label: Cancél}
