version: 1
task: Press the button that correctly denotes how many sides the shape has.
url: http://127.0.0.1/miniwob/count-sides.html?seed=1
steps:
  - click: {role: button, label: '4'}
