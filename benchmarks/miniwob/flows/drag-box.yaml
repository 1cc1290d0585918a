version: 1
task: Drag the smaller box so that it is completely inside the larger box.
url: http://127.0.0.1/miniwob/drag-box.html?seed=1
steps:
  - drag: {label: s}
    to: {label: L}
  - click: {role: button, label: Submit}
