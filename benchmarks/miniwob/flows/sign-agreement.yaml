version: 1
task: Click the cancel button.
url: http://127.0.0.1/miniwob/sign-agreement.html?seed=1
steps:
  - click: {role: button, label: Cancel}
