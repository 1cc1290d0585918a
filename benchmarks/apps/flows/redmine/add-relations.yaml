version: 2
task: Relate the issue {{issue}} to {{other}} as {{relation}}
url: http://127.0.0.1:39875/issues/{{issue}}
variables:
  issue: '33'
  other: '34'
  relation: Precedes
steps:
  - click: {role: link, label: Add, row: Related issues}
    then: {changed: true}
  - select_option: {role: combobox, label: Related issues, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Related issues"]/following::select[1]'}
    options: '{{relation}}'
  - type_text: {role: textbox, label: 'Issue #', selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Issue #"]/following::input[not(@type="hidden")][1]', widget: keys}
    text: '{{other}}'
  - click: {role: button, label: Add}
    then: {text: '{{relation}}', exact: true, changed: true, sends: '{{other}}'}
  - read: add
    text: Add {{add}} issues
