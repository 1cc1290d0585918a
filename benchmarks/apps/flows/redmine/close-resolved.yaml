version: 2
task: Close each resolved issue of the project {{project}}
url: http://127.0.0.1:39283/projects
variables:
  project: Website
steps:
  - click: {role: link, label: '{{project}}'}
    then: {url: /projects/*}
  - click: {role: link, label: Issues, section: '{{project}}'}
    then: {url: /projects/*/issues}
  - read_list: issues
    columns: {id: '#', status: Status}
    section: Issues
    next: {role: link, label: Next »}
  - for_each: issues
    where: {status: Resolved}
    steps:
      - click: {role: link, label: '{{issues.id}}'}
        then: {url: /issues/*}
      - click: {role: link, label: Edit, selector: '#content > div:nth-child(1) > a:nth-child(1)'}
        then: {changed: true}
      - select_option: {role: combobox, label: Status *}
        options: Closed
      - click: {role: button, label: Submit}
        then: {text: Updated by, sends: []}
