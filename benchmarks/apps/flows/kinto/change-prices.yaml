version: 2
task: Change the price of the product {{name}} to {{price}}
url: http://127.0.0.1:41365/v1/admin/#/buckets/shop/collections/spring/records
variables:
  name: Whisk spring 127
  price: '19.5'
steps:
  - click: {role: link, label: Edit record, row: '{{name}}'}
    then: {url: /*/admin/#/buckets/shop/collections/*/records/*/attributes, sends: []}
  - type_text: {role: spinbutton, label: Price}
    text: '{{price}}'
  - click: {role: button, label: Update record}
    then: {url: /*/admin/#/buckets/shop/collections/*/records, text: Record attributes updated, sends: '{{price}}'}
