version: 2
task: Export the id, tracker, priority and subject of the issues of {{project}} with the status {{status}}
url: http://127.0.0.1:39875/projects
variables:
  project: Website
  status: New
steps:
  - click: {role: link, label: '{{project}}'}
    then: {url: /projects/*}
  - click: {role: link, label: Issues, section: '{{project}}'}
    then: {url: /projects/*/issues}
  - select_option: {role: combobox, label: '', row: Status, kind: 'select[name="op[status_id]"]'}
    options: is
  - select_option: {role: combobox, label: '', name: 'v[status_id][]'}
    options: '{{status}}'
  - click: {role: link, label: Apply}
  - read_list: issues
    columns: {id: '#', tracker: Tracker, priority: Priority, subject: Subject}
    section: Issues
