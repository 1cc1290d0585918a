version: 2
task: Delete each concurrency limit that is not active
url: http://127.0.0.1:33437/concurrency-limits
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - read_list: limits
    columns: {name: Name, active: Active}
  - for_each: limits
    where: {active: 'no'}
    steps:
      - click: {role: button, label: (default), row: '{{limits.name}}', kind: button}
        then: {gone: '{{limits.name}}', changed: true}
      - click: {role: button, label: Delete}
        then: {text: 'Are you sure you want to delete {{limits.name}}?', changed: true}
      - click: {role: button, label: Delete}
        then: {gone: Delete, changed: true, sends: [], alert: true}
