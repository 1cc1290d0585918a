version: 2
task: Set In stock to {{stocked}} and Released to {{released}} for the product {{name}}
url: http://127.0.0.1:35643/v1/admin/#/buckets/shop/collections/spring/records
variables:
  name: Whisk spring 127
  stocked: 'no'
  released: '2030-05-17'
steps:
  - click: {role: link, label: Edit record, row: '{{name}}'}
    then: {url: /*/admin/#/buckets/shop/collections/*/records/*/attributes, sends: []}
  - set_checked: {role: checkbox, label: In stock}
    checked: '{{stocked}}'
  - type_text: {role: textbox, label: Released}
    text: '{{released}}'
  - click: {role: button, label: Update record}
    then: {url: /*/admin/#/buckets/shop/collections/*/records, sends: '{{released}}'}
