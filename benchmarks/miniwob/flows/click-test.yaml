version: 1
task: Click the button.
url: http://127.0.0.1/miniwob/click-test.html?seed=1
steps:
  - click: {role: button, label: Click Me!}
