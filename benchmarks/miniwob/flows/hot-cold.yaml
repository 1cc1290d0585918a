version: 1
task: Find and click on the HOT area.
url: http://127.0.0.1/miniwob/hot-cold.html?seed=1
steps:
  - hover: {label: (touch area), selector: '#touch-area'}
    x: 30
    y: 30
  - hover: {label: (touch area), selector: '#touch-area'}
    x: 75
    y: 30
  - hover: {label: (touch area), selector: '#touch-area'}
    x: 120
    y: 30
  - hover: {label: (touch area), selector: '#touch-area'}
    x: 30
    y: 90
  - hover: {label: (touch area), selector: '#touch-area'}
    x: 75
    y: 90
  - hover: {label: (touch area), selector: '#touch-area'}
    x: 120
    y: 90
  - click: {label: (touch area), selector: '#touch-area'}
    x: 30
    y: 30
    then: {changed: true}
