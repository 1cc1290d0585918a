version: 1
task: 'Order one of each item: Spinach and goat cheese dip, Grilled Pork Tenderloin'
url: http://127.0.0.1/miniwob/order-food.html?seed=1
steps:
  - click: {label: +, row: Spinach and goat cheese dip}
    then: {changed: true}
  - click: {label: +, row: Grilled Pork Tenderloin}
    then: {changed: true}
  - click: {role: button, label: Order!}
