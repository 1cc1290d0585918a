version: 2
task: 'Add the product {{name}}, category {{category}}, price {{price}}, in stock: {{in_stock}}, released {{released}}'
url: http://127.0.0.1:41365/v1/admin/#/buckets/shop/collections/spring/records/create
variables:
  name: Blue cup
  category: Tools
  price: '9.5'
  in_stock: 'yes'
  released: '2031-03-14'
steps:
  - type_text: {role: textbox, label: Name*}
    text: '{{name}}'
  - select_option: {role: combobox, label: Category}
    options: '{{category}}'
  - type_text: {role: spinbutton, label: Price}
    text: '{{price}}'
  - set_checked: {role: checkbox, label: In stock}
    checked: '{{in_stock}}'
  - type_text: {role: textbox, label: Released}
    text: '{{released}}'
  - click: {role: button, label: Create record}
    then: {url: /*/admin/#/buckets/shop/collections/spring/records, sends: ['{{name}}', '{{price}}', '{{released}}']}
