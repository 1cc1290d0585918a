version: 1
task: Select 2 with the slider, click the 1st checkbox, then hit Submit.
url: http://127.0.0.1/miniwob/form-sequence.html?seed=1
steps:
  - click: {label: (white slider handle corner all), selector: span.ui-slider-handle.ui-corner-all.ui-state-default}
    then: {changed: true}
  - press_key: Right Right Right Right Right Right Right Right
    then: {changed: true}
  - click: {role: checkbox, label: '', nth: 1, of: 3}
    then: {checked: true}
  - click: {role: button, label: Submit}
