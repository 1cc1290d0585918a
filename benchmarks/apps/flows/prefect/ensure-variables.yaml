version: 2
task: Search for {{name}}, and create it with the value {{value}}
url: http://127.0.0.1:33437/variables
variables:
  name: timeout
  value: '30'
steps:
  - click: {role: button, label: Skip}
    then: {text: '"eu-west"', changed: true}
  - type_text: {role: searchbox, label: Search variables}
    text: '{{name}}'
  - if: {missing: {role: checkbox, label: '{{name}}'}}
    steps:
      - click: {role: button, label: (small), row: Variables, selector: div.page-heading__crumbs button.p-button.p-button--outline.text-sm}
        then: {changed: true}
      - type_text: {role: textbox, label: Name, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Name"]/following::input[not(@type="hidden")][1]'}
        text: '{{name}}'
      - type_text: {role: textbox, label: Value, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Value"]/following::textarea[1]'}
        text: '{{value}}'
      - click: {role: button, label: Create}
        then: {text: Items per page, exact: true, changed: true, sends: ['{{name}}', '{{value}}']}
