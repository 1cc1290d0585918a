version: 2
task: Switch on each concurrency limit that is off
url: http://127.0.0.1:41199/concurrency-limits
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - read_list: limits
    columns: {name: Name, active: Active}
  - for_each: limits
    where: {active: 'no'}
    steps:
      - click: {role: checkbox, label: Active, row: '{{limits.name}}', kind: label.p-toggle__control}
        then: {checked: true, sends: [], alert: true}
