version: 2
task: Export the name and limit of the concurrency limits
url: http://127.0.0.1:33437/concurrency-limits
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - read_list: limits
    columns: {name: Name, limit: Limit}
