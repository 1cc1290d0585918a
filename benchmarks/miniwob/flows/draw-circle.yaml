version: 1
task: Draw a circle centered around the marked point by dragging the mouse. Press submit when done.
url: http://127.0.0.1/miniwob/draw-circle.html?seed=1
steps:
  - drag: {tag: svg, label: '', selector: svg}
    x: 73.5
    y: 44
    via: -1,6 -3,12 -7,18 -12,22 -19,24 -25,25 -31,24 -37,22 -43,18 -47,12 -49,6 -50,0 -49,-6 -47,-12 -43,-18 -38,-22 -31,-24 -25,-25 -19,-24 -12,-22 -7,-18 -3,-13 -1,-6
  - click: {role: button, label: Submit}
