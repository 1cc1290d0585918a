version: 1
task: 'Click on Tab #1.'
url: http://127.0.0.1/miniwob/click-tab.html?seed=1
steps:
  - click: {role: link, label: 'Tab #1'}
    then: {text: 'Cursus justo. Facilisis aliquam nisl viverra pharetra scelerisque. Rutrum adipiscing. Pretium,. Egestas ultrices nam', changed: true}
