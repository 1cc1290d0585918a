version: 1
task: Click on a "checkbox" widget.
url: http://127.0.0.1/miniwob/click-widget.html?seed=1
steps:
  - click: {role: checkbox, label: Hh8}
    then: {checked: true}
