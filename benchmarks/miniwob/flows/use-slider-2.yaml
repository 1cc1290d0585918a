version: 1
task: Set the sliders to the combination [12,3,11] and submit.
url: http://127.0.0.1/miniwob/use-slider-2.html?seed=1
steps:
  - click: {label: (white slider handle corner all), nth: 1, of: 3, selector: '#slider-1 span.ui-slider-handle.ui-corner-all.ui-state-default'}
    then: {changed: true}
  - press_key: Right Right Right Right Right Right Right Right Right
    then: {changed: true}
  - click: {label: (white slider handle corner all), nth: 1, of: 2, selector: '#slider-2 span.ui-slider-handle.ui-corner-all.ui-state-default'}
    then: {changed: true}
  - press_key: Left
    then: {changed: true}
  - click: {role: button, label: Submit}
    then: {changed: true}
