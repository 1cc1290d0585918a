version: 2
task: Ship every open order
steps:
  - read_list: orders
    columns: {number: Order, customer: Customer, state: State}
    next: Next
  - for_each: orders
    where: {state: Open}
    steps:
      - click: {role: link, label: '{{orders.number}}'}
      - click: Ship
        then: This order is on its way
