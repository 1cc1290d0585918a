version: 1
task: Click on the grey colored box.
url: http://127.0.0.1/miniwob/click-color.html?seed=1
steps:
  - click: {label: (grey color), selector: '#area > div:nth-child(4)'}
