version: 2
url: http://127.0.0.1:45167/v1/admin/
variables:
  company: Cup Works
  tier: Silver
  days: '12'
steps:
  - click: {role: link, label: suppliers, row: shop bucket}
    then: {url: /*/admin/#/buckets/shop/collections/suppliers/records, sends: []}
  - if: {missing: {role: link, label: Edit record, row: '{{company}}'}}
    steps:
      - click: {role: link, label: Create record, nth: 1, of: 2}
        then: {url: /*/admin/#/buckets/shop/collections/suppliers/records/create, sends: []}
      - type_text: {role: textbox, label: Company*}
        text: '{{company}}'
      - click: {role: radio, label: '{{tier}}'}
        then: {checked: true}
      - type_text: {role: spinbutton, label: Days to deliver}
        text: '{{days}}'
      - click: {role: button, label: Create record}
        then: {url: /*/admin/#/buckets/shop/collections/suppliers/records, text: Records of shop/suppliers, sends: ['{{company}}', '{{days}}']}
