version: 1
task: Switch between the tabs to find and click on the link "nam".
url: http://127.0.0.1/miniwob/click-tab-2-easy.html?seed=1
steps:
  - click: {label: nam}
