version: 1
task: Close the dialog box by clicking the "x".
url: http://127.0.0.1/miniwob/click-dialog.html?seed=1
steps:
  - click: {role: button, label: Close}
    then: {gone: Close}
