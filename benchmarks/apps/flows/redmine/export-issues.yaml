version: 2
task: List the open issues of the project {{project}}
url: http://127.0.0.1:39283/projects
variables:
  project: Website
steps:
  - click: {role: link, label: '{{project}}'}
    then: {url: /projects/*}
  - click: {role: link, label: Issues, section: '{{project}}'}
    then: {url: /projects/*/issues}
  - scroll: down
    times: 2
  - read_list: issues
    columns: {id: '#', status: Status, subject: Subject, assignee: {header: Assignee, optional: true}}
    section: Issues
    next: {role: link, label: Next »}
