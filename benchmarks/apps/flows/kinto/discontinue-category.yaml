version: 2
task: In the collection {{collection}}, set the state of each product of the category {{category}} to discontinued
url: http://127.0.0.1:45167/v1/admin/
variables:
  collection: spring
  category: Tools
steps:
  - click: {role: link, label: '{{collection}}'}
    then: {url: /*/admin/#/buckets/shop/collections/*/records, sends: []}
  - scroll: bottom
  - read_list: products
    columns: {name: Name, category: Category}
    section: Records of shop/{{collection}}
    next: {role: link, label: Load more}
  - for_each: products
    where: {category: '{{category}}'}
    steps:
      - click: {role: link, label: Edit record, row: '{{products.name}}'}
        then: {url: /*/admin/#/buckets/shop/collections/*/records/*/attributes, sends: []}
      - select_option: {role: combobox, label: State}
        options: discontinued
      - select_option: {role: combobox, label: Category}
        options: '{{category}}'
      - click: {role: button, label: Update record}
        then: {url: /*/admin/#/buckets/shop/collections/*/records, text: 'Records of shop/{{collection}}', sends: []}
