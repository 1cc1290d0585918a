version: 2
task: Add the variable {{name}} with the JSON value {{value}} and the tag {{tag}}
url: http://127.0.0.1:41199/variables
variables:
  name: colour
  value: '"deep blue"'
  tag: design
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - click: {role: button, label: (small), row: Variables, kind: button.p-button.p-button--outline.text-sm}
    then: {text: New variable, changed: true}
  - type_text: {role: textbox, label: Name, selector: div.p-label__body input.p-text-input__control.p-base-input__control}
    text: '{{name}}'
  - type_text: {role: textbox, label: Value, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Value"]/following::textarea[1]'}
    text: '{{value}}'
  - click: {role: button, label: (select empty message), selector: div.p-label__body button.p-select-button__control.p-base-input__control}
    then: {changed: true}
  - type_text: {role: combobox, label: Add tag}
    text: '{{tag}}'
  - click: {role: option, label: '{{tag}}'}
    then: {changed: true}
  - click: {role: button, label: Create}
    then: {text: '{{name}}', changed: true, sends: ['{{name}}', '{{tag}}']}
