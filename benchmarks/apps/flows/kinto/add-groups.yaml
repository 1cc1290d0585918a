version: 2
url: http://127.0.0.1:41365/v1/admin/#/buckets/shop/groups/create
variables:
  group: packers
  member: account:grace
steps:
  - type_text: {role: textbox, label: Group id*}
    text: '{{group}}'
  - click: {role: button, label: Add Item}
    then: {changed: true}
  - type_text: {role: textbox, label: Member name*}
    text: '{{member}}'
  - click: {role: button, label: Create group}
    then: {url: /*/admin/#/buckets/shop/groups, text: '{{member}}', sends: ['{{group}}', '{{member}}']}
