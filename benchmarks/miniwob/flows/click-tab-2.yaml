version: 1
task: Switch between the tabs to find and click on the link "euismod.".
url: http://127.0.0.1/miniwob/click-tab-2.html?seed=1
steps:
  - click: {role: tab, label: 'Tab #2'}
    then: {text: Pellentesque. Non proin ac, changed: true}
  - click: {role: tab, label: 'Tab #3'}
    then: {changed: true}
  - click: {label: euismod.}
