version: 1
task: Find and click on the center of the circle, then press submit.
url: http://127.0.0.1/miniwob/circle-center.html?seed=1
steps:
  - click: {label: (grid), selector: svg}
    x: 47
    y: 69
  - click: {role: button, label: Submit}
