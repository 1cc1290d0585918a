version: 1
task: Focus into the 2nd input textbox.
url: http://127.0.0.1/miniwob/focus-text-2.html?seed=1
steps:
  - click: {role: textbox, label: '', nth: 2, of: 3}
