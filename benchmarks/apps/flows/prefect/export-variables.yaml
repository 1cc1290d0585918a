version: 2
task: Export the names of all variables
url: http://127.0.0.1:41047/variables
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - scroll: bottom
  - read_list: variables
    columns: {name: Name}
    next: {role: button, label: (small)}
