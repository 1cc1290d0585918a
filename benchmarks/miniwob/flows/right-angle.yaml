version: 1
task: Add a third point to create a right angle, then press submit.
url: http://127.0.0.1/miniwob/right-angle.html?seed=1
steps:
  - click: {label: (grid), selector: svg}
    x: 120
    y: 35
  - click: {role: button, label: Submit}
