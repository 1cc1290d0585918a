version: 2
task: Add the supplier {{company}}, tier {{tier}}, goods {{goods}}, days to deliver {{days}}, notes {{notes}}
url: http://127.0.0.1:41365/v1/admin/#/buckets/shop/collections/suppliers/records/create
variables:
  company: Bean Bros
  tier: Silver
  goods: Tea, Cups
  days: '5'
  notes: Back door
steps:
  - type_text: {role: textbox, label: Company*}
    text: '{{company}}'
  - click: {role: radio, label: '{{tier}}'}
    then: {checked: true}
  - choose: {role: checkbox, group: root_goods}
    options: '{{goods}}'
  - type_text: {role: spinbutton, label: Days to deliver}
    text: '{{days}}'
  - type_text: {role: textbox, label: Notes}
    text: '{{notes}}'
  - click: {role: button, label: Create record}
    then: {url: /*/admin/#/buckets/shop/collections/suppliers/records, text: Record created, sends: ['{{company}}', '{{days}}', '{{notes}}']}
