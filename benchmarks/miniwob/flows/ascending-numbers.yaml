version: 1
task: Click on the numbers in ascending order.
url: http://127.0.0.1/miniwob/ascending-numbers.html?seed=1
steps:
  - click: {label: '1'}
    then: {changed: true}
  - click: {label: (black rect), nth: 1, of: 4, selector: 'svg > rect:nth-child(1)'}
    then: {changed: true}
  - click: {label: (black rect), nth: 1, of: 3, selector: 'svg > rect:nth-child(1)'}
    then: {changed: true}
  - click: {label: (black rect), nth: 1, of: 2, selector: 'svg > rect:nth-child(1)'}
    then: {changed: true}
  - click: {label: (black rect), selector: rect.rect}
