version: 1
task: Click on a large digit
url: http://127.0.0.1/miniwob/click-shape.html?seed=1
steps:
  - click: {label: '7'}
