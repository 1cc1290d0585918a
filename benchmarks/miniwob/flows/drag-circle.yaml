version: 1
task: Drag the circle left then press Submit.
url: http://127.0.0.1/miniwob/drag-circle.html?seed=1
steps:
  - drag: {label: (dark green black circle), selector: circle.black-circle}
    dx: -40
  - click: {role: button, label: Submit}
