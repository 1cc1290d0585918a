version: 1
task: Drag all rectangles into the left box, and everything else into the right box.
url: http://127.0.0.1/miniwob/drag-shapes-2.html?seed=1
steps:
  - drag: {tag: rect, label: (dark green), selector: 'svg > rect:nth-child(1)'}
    dx: -22
    dy: -60
  - drag: {label: (cyan), selector: 'svg > rect:nth-child(5)'}
    dx: -27
    dy: -60
  - drag: {label: (black), selector: circle}
    dx: 8
    dy: -60
  - drag: {tag: polygon, label: (dark green), selector: 'svg > polygon:nth-child(3)'}
    dx: 48
    dy: -80
  - drag: {label: (yellow), selector: 'svg > polygon:nth-child(4)'}
    dx: 128
    dy: -80
  - click: {role: button, label: Submit}
