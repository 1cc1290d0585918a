version: 1
task: Select -97 with the slider and hit Submit.
url: http://127.0.0.1/miniwob/use-slider.html?seed=1
steps:
  - click: {role: button, label: Submit}
