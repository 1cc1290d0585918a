version: 1
task: Choose 5ft 9in from the dropdown, then click the button labeled "Yes".
url: http://127.0.0.1/miniwob/form-sequence-3.html?seed=1
steps:
  - click: {label: ▾}
    then: {changed: true}
  - click: {role: listitem, label: 5ft 9in, selector: 'ul > li:nth-child(2)'}
    then: {changed: true}
  - click: {role: button, label: 'Yes'}
