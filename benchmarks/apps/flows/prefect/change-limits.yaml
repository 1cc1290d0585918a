version: 2
task: Change the limit {{name}} to {{limit}} with a decay of {{decay}}
url: http://127.0.0.1:33437/concurrency-limits
variables:
  name: database
  limit: '7'
  decay: '1.5'
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - click: {role: button, label: (default), row: '{{name}}', kind: button}
    then: {gone: '{{name}}', changed: true}
  - click: {role: button, label: Edit}
    then: {text: 'Update {{name}}', changed: true}
  - type_text: {role: spinbutton, label: Concurrency Limit, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Concurrency Limit"]/following::input[not(@type="hidden")][1]', widget: keys}
    text: '{{limit}}'
  - type_text: {role: spinbutton, label: Slot Decay Per Second, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Slot Decay Per Second"]/following::input[not(@type="hidden")][1]', widget: keys}
    text: '{{decay}}'
  - click: {role: button, label: Update}
    then: {gone: Update, changed: true, sends: ['{{limit}}', '{{decay}}'], alert: true}
