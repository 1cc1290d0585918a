version: 1
task: Drag all circles into the black box.
url: http://127.0.0.1/miniwob/drag-shapes.html?seed=1
steps:
  - drag: {label: (yellow), selector: circle}
    dx: 5
    dy: 33
  - click: {role: button, label: Submit}
