version: 2
task: Export the names of the variables that have the tag {{tag}}
url: http://127.0.0.1:41047/variables
variables:
  tag: billing
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - click: {role: button, label: All}
    then: {changed: true}
  - click: {role: option, label: '{{tag}}'}
    then: {changed: true, sends: [], alert: true}
  - read_list: variables
    columns: {name: Name}
    next: {role: button, label: (small)}
