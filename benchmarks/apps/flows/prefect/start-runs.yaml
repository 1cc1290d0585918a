version: 2
task: Start a custom run named {{run}} of the deployment {{deployment}} for the customer {{customer}}, with {{copies}} copies, urgent {{urgent}}, on {{paper}} paper
url: http://127.0.0.1:41047/deployments
variables:
  deployment: legacy-18
  run: trial
  customer: Ada Ltd
  copies: '7'
  urgent: 'yes'
  paper: A4
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - type_text: {role: searchbox, label: Search deployments}
    text: '{{deployment}}'
  - click: {role: link, label: '{{deployment}}'}
    then: {url: /deployments/*/*, sends: []}
  - click: {role: button, label: Run}
    then: {changed: true}
  - click: {role: button, label: Custom run}
    then: {url: /deployments/deployment/*/run}
  - wait: 1
  - type_text: {role: textbox, label: Run Name, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Run Name"]/following::input[not(@type="hidden")][1]'}
    text: '{{run}}'
  - type_text: {role: textbox, label: '', row: Customer}
    text: '{{customer}}'
  - type_text: {role: spinbutton, label: '', row: Copies (Optional), widget: keys}
    text: '{{copies}}'
  - set_checked: {role: checkbox, label: '', row: Urgent (Optional), kind: label.p-toggle__control}
    checked: '{{urgent}}'
  - select_option: {role: button, label: (select empty message), row: Paper (Optional), kind: button.p-select-button__control.p-base-input__control}
    options: '{{paper}}'
  - click: {role: button, label: Submit}
    then: {url: /deployments/deployment/*, text: '{{run}} scheduled to start now', sends: ['{{run}}', '{{customer}}', '{{copies}}']}
