version: 1
task: Select all the shades of red and press Submit.
url: http://127.0.0.1/miniwob/click-shades.html?seed=1
steps:
  - click: {label: (light red), nth: 1, of: 3, selector: '#area > span:nth-child(1)'}
    then: {changed: true}
  - click: {label: (light red), nth: 1, of: 2, selector: '#area > span:nth-child(2)'}
    then: {changed: true}
  - click: {label: (red), nth: 1, of: 2, selector: '#area > span:nth-child(5)'}
    then: {changed: true}
  - click: {label: (red), selector: '#area > span:nth-child(10)'}
    then: {changed: true}
  - click: {label: (light red), selector: '#area > span:nth-child(12)'}
    then: {changed: true}
  - click: {role: button, label: Submit}
