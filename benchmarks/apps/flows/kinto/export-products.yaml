version: 2
task: List the products of the collection {{collection}}
url: http://127.0.0.1:41365/v1/admin/
variables:
  collection: spring
steps:
  - click: {role: link, label: '{{collection}}'}
    then: {url: /*/admin/#/buckets/shop/collections/*/records, sends: []}
  - read_list: products
    columns: {name: Name, category: Category, price: Price}
    section: Records of shop/{{collection}}
    next: {role: link, label: Load more}
