version: 2
task: Add the note {{note}} to the issue {{issue}}
url: http://127.0.0.1:39283/issues/{{issue}}
variables:
  issue: '33'
  note: Looked at it
steps:
  - click: {role: link, label: Edit, selector: '#content > div:nth-child(1) > a:nth-child(1)'}
    then: {changed: true}
  - type_text: {role: textbox, label: '', name: 'issue[notes]'}
    text: '{{note}}'
  - click: {role: button, label: Submit}
    then: {text: Updated by, sends: '{{note}}'}
