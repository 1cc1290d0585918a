version: 2
task: Change the value of the variable {{name}} to {{value}}
url: http://127.0.0.1:41199/variables
variables:
  name: bucket_107
  value: '17'
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - type_text: {role: searchbox, label: Search variables}
    text: '{{name}}'
    repeatable: true
  - wait: 2
  - click: {role: button, label: (default), row: '{{name}}', kind: button.p-button.p-button--outline.h-10}
    then: {changed: true}
  - click: {role: button, label: Edit}
    then: {gone: Edit, changed: true}
  - type_text: {role: textbox, label: '', row: Value}
    text: '{{value}}'
  - click: {role: button, label: Save}
    then: {gone: Save, changed: true, sends: ['{{name}}', '{{value}}'], alert: true}
