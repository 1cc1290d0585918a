version: 2
url: http://127.0.0.1:35643/v1/admin/#/buckets/shop/collections/spring/records
variables:
  old: Whisk spring 127
  new: Bamboo whisk
  category: Tools
steps:
  - click: {role: link, label: Edit record, row: '{{old}}'}
    then: {url: /*/admin/#/buckets/shop/collections/*/records/*/attributes, sends: []}
  - type_text: {role: textbox, label: Name*}
    text: '{{new}}'
  - select_option: {role: combobox, label: Category}
    options: '{{category}}'
  - click: {role: button, label: Update record}
    then: {url: /*/admin/#/buckets/shop/collections/*/records, sends: '{{new}}'}
