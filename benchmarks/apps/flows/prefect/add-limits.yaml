version: 2
url: http://127.0.0.1:41047/concurrency-limits
variables:
  name: plotter
  limit: '7'
  decay: '1.5'
  active: 'no'
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - click: {role: button, label: (default), row: Global Concurrency Limits, kind: button}
    then: {text: Add Concurrency Limit, changed: true}
  - type_text: {role: textbox, label: Name, kind: input}
    text: '{{name}}'
  - type_text: {role: spinbutton, label: Concurrency Limit, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Concurrency Limit"]/following::input[not(@type="hidden")][1]', widget: keys}
    text: '{{limit}}'
  - type_text: {role: spinbutton, label: Slot Decay Per Second, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Slot Decay Per Second"]/following::input[not(@type="hidden")][1]', widget: keys}
    text: '{{decay}}'
  - set_checked: {role: checkbox, label: '', row: Active, kind: label.p-toggle__control}
    checked: '{{active}}'
  - click: {role: button, label: Create}
    then: {gone: Create, changed: true, sends: ['{{name}}', '{{limit}}', '{{decay}}'], alert: true}
