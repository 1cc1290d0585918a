version: 1
task: Create a line that bisects the angle evenly in two, then press submit.
url: http://127.0.0.1/miniwob/bisect-angle.html?seed=1
steps:
  - click: {label: (grid), selector: svg}
    x: 50
    y: 92
  - click: {role: button, label: Submit}
