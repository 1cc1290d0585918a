version: 2
task: Export the id, project, subject and assignee of the open issues with the tracker {{tracker}}
url: http://127.0.0.1:35375/issues
variables:
  tracker: Feature
steps:
  - select_option: {role: combobox, label: Add filter}
    options: Tracker
  - select_option: {role: combobox, label: '', name: 'v[tracker_id][]'}
    options: '{{tracker}}'
  - click: {role: link, label: Apply}
  - scroll: bottom
  - read_list: issues
    columns: {id: '#', project: Project, subject: Subject, assignee: Assignee}
    section: Issues
    next: {role: link, label: Next »}
