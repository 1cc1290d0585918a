version: 1
task: Click the button that best describes the figure below.
url: http://127.0.0.1/miniwob/identify-shape.html?seed=1
steps:
  - click: {role: button, label: Number}
