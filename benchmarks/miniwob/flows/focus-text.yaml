version: 1
task: Focus into the textbox.
url: http://127.0.0.1/miniwob/focus-text.html?seed=1
steps:
  - click: {role: textbox, label: ''}
