version: 1
task: Buy EFN stock when the price is less than $49.60.
url: http://127.0.0.1/miniwob/stock-market.html?seed=1
steps:
  - expect: {text: $48}
    timeout: 60
  - click: {role: button, label: Buy}
    then: {changed: true}
