version: 2
task: Delete each product of the category {{category}} in {{collection}}
url: http://127.0.0.1:35643/v1/admin/#/buckets/shop/collections/{{collection}}/records
variables:
  collection: spring
  category: Tools
steps:
  - read_list: products
    columns: {name: Name, category: Category}
    section: Records of shop/{{collection}}
    next: {role: link, label: Load more}
  - for_each: products
    where: {category: '{{category}}'}
    steps:
      - click: {role: button, label: Delete record, row: '{{products.name}}'}
        then: {dialog: 'Are you sure?'}
      - answer_dialog: accept
        then: {text: Record deleted, exact: true, sends: []}
