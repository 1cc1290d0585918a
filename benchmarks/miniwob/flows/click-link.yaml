version: 1
task: Click on the link "nam".
url: http://127.0.0.1/miniwob/click-link.html?seed=1
steps:
  - click: {label: nam}
