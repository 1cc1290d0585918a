version: 2
url: http://127.0.0.1:35643/v1/admin/#/buckets/shop/collections/spring/records
variables:
  name: Oolong gift box
  category: Tools
  price: '14.25'
steps:
  - if: {missing: {role: link, label: Edit record, row: '{{name}}'}}
    steps:
      - click: {role: link, label: Create record, nth: 1, of: 2}
        then: {url: /*/admin/#/buckets/shop/collections/spring/records/create, sends: []}
      - type_text: {role: textbox, label: Name*}
        text: '{{name}}'
      - select_option: {role: combobox, label: Category}
        options: '{{category}}'
      - type_text: {role: spinbutton, label: Price}
        text: '{{price}}'
      - click: {role: button, label: Create record}
        then: {url: /*/admin/#/buckets/shop/collections/spring/records, text: Record created, exact: true, sends: ['{{name}}', '{{price}}']}
