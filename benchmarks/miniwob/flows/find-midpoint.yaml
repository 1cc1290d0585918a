version: 1
task: Find and click on the shortest mid-point between the two points, then press submit.
url: http://127.0.0.1/miniwob/find-midpoint.html?seed=1
steps:
  - click: {label: (grid), selector: svg}
    x: 50.5
    y: 56.5
  - click: {role: button, label: Submit}
