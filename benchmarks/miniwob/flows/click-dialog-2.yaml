version: 1
task: Click the button in the dialog box labeled "Cancel".
url: http://127.0.0.1/miniwob/click-dialog-2.html?seed=1
steps:
  - click: {role: button, label: Cancel}
