version: 1
task: Draw a vertical line that runs through the dot, then press submit.
url: http://127.0.0.1/miniwob/draw-line.html?seed=1
steps:
  - drag: {tag: svg, label: '', selector: svg}
    x: 48.5
    y: 10
    dy: 80
  - click: {role: button, label: Submit}
