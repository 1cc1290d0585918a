version: 1
task: How many aqua items are there?
url: http://127.0.0.1/miniwob/count-shape.html?seed=1
steps:
  - click: {role: button, label: '0'}
