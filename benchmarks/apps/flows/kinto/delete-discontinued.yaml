version: 2
task: Delete each discontinued product of the collection {{collection}}
url: http://127.0.0.1:45167/v1/admin/
variables:
  collection: spring
steps:
  - click: {role: link, label: '{{collection}}'}
    then: {url: /*/admin/#/buckets/shop/collections/*/records, sends: []}
  - scroll: bottom
  - read_list: products
    columns: {name: Name, state: State}
    section: Records of shop/{{collection}}
    next: {role: link, label: Load more}
  - for_each: products
    where: {state: discontinued}
    steps:
      - click: {role: button, label: Delete record, row: '{{products.name}}'}
        then: {dialog: 'Are you sure?'}
      - answer_dialog: accept
        then: {text: Record deleted, sends: []}
