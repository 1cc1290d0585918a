version: 2
task: Create the collection {{name}}
url: http://127.0.0.1:41365/v1/admin/#/buckets/shop/collections
variables:
  name: summer
steps:
  - if: {missing: {role: link, label: '{{name}}'}}
    steps:
      - click: {role: link, label: Create collection, row: shop bucket}
        then: {url: /*/admin/#/buckets/shop/collections/create, sends: []}
      - type_text: {role: textbox, label: Collection id*}
        text: '{{name}}'
      - click: {role: button, label: Create collection}
        then: {url: /*/admin/#/buckets/shop/collections/*/records, text: Collection created, sends: '{{name}}'}
