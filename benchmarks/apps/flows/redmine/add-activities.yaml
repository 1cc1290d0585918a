version: 2
url: http://127.0.0.1:39875/enumerations
variables:
  name: Travel
  active: 'no'
steps:
  - click: {role: link, label: New value, section: Activities (time tracking), selector: '#content > p:nth-child(3) > a:nth-child(1)'}
    then: {url: /enumerations/new}
  - type_text: {role: textbox, label: Name}
    text: '{{name}}'
  - set_checked: {role: checkbox, label: Active}
    checked: '{{active}}'
  - click: {role: button, label: Create}
    then: {url: /enumerations, text: Successful creation, exact: true, sends: '{{name}}'}
