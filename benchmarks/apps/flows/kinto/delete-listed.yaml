version: 2
task: Delete the product {{name}}
url: http://127.0.0.1:35643/v1/admin/#/buckets/shop/collections/spring/records
variables:
  name: O'Hara spring 128
steps:
  - if: {has: {role: button, label: Delete record, row: '{{name}}'}}
    steps:
      - click: {role: button, label: Delete record, row: '{{name}}'}
        then: {dialog: 'Are you sure?'}
      - answer_dialog: accept
        then: {text: Record deleted, exact: true, sends: []}
