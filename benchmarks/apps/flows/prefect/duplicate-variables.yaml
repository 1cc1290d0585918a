version: 2
task: Duplicate the variable {{source}} as {{copy}}
url: http://127.0.0.1:33437/variables
variables:
  source: channel_110
  copy: channel_new
steps:
  - click: {role: button, label: Skip}
    then: {text: '"eu-west"', changed: true}
  - type_text: {role: searchbox, label: Search variables}
    text: '{{source}}'
  - expect: {text: Items per page}
  - click: {role: button, label: (default), row: '{{source}}', kind: button.p-button.p-button--outline.h-10}
    then: {changed: true}
  - click: {role: button, label: Duplicate}
    then: {changed: true}
  - type_text: {role: textbox, label: Name, selector: div.p-label__body input.p-text-input__control.p-base-input__control}
    text: '{{copy}}'
  - click: {role: button, label: Duplicate}
    then: {gone: Duplicate, changed: true, sends: ['{{source}}', '{{copy}}'], alert: true}
