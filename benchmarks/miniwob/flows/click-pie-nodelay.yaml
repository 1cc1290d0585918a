version: 1
task: Expand the pie menu below and click on the item labeled "f".
url: http://127.0.0.1/miniwob/click-pie-nodelay.html?seed=2
steps:
  - click: {label: +}
    then: {changed: true}
  - click: {label: f, selector: '#wheelnav-divWheel-title-2'}
    then: {gone: f}
