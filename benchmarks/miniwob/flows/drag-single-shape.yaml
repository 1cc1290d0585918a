version: 1
task: Drag the item left then press Submit.
url: http://127.0.0.1/miniwob/drag-single-shape.html?seed=1
steps:
  - drag: {label: (yellow black shape), selector: polygon.black-shape}
    dx: -25
  - click: {role: button, label: Submit}
