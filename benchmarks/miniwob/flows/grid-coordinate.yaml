version: 1
task: Click on the grid coordinate (-2,-1).
url: http://127.0.0.1/miniwob/grid-coordinate.html?seed=1
steps:
  - click: {label: (blue plot point), nth: 4, of: 25, selector: 'svg > circle:nth-child(6)'}
