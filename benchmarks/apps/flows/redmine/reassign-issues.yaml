version: 2
task: In the project {{project}}, give each issue of {{old}} to {{new}}, by the context menu
url: http://127.0.0.1:35375/projects
variables:
  project: Website
  old: Zoë Müller
  new: Ada Lovelace
steps:
  - click: {role: link, label: '{{project}}'}
    then: {url: /projects/*}
  - click: {role: link, label: Issues, section: '{{project}}'}
    then: {url: /projects/*/issues}
  - scroll: bottom
  - read_list: issues
    columns: {id: '#', assignee: Assignee}
    section: Issues
    next: {role: link, label: Next »}
  - for_each: issues
    where: {assignee: '{{old}}'}
    steps:
      - click: {role: link, label: Actions, row: '{{issues.id}}'}
        then: {changed: true}
      - hover: {role: link, label: Assignee, nth: 2, of: 2}
      - click: {role: link, label: '{{new}}', row: '{{old}}'}
        then: {text: Successful update, sends: []}
