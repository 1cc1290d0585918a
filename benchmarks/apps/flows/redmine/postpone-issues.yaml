version: 2
task: Give each issue with the priority {{priority}} in {{project}} the due date {{due}}
url: http://127.0.0.1:39875/projects
variables:
  project: Shop
  priority: High
  due: '2030-06-21'
steps:
  - click: {role: link, label: '{{project}}'}
    then: {url: /projects/*}
  - click: {role: link, label: Issues, section: '{{project}}'}
    then: {url: /projects/*/issues}
  - read_list: issues
    columns: {id: '#', priority: Priority}
    section: Issues
  - for_each: issues
    where: {priority: '{{priority}}'}
    steps:
      - click: {role: link, label: '{{issues.id}}'}
        then: {url: /issues/*}
      - click: {role: link, label: Edit, selector: '#content > div:nth-child(1) > a:nth-child(1)'}
        then: {changed: true}
      - type_text: {role: textbox, label: Due date}
        text: '{{due}}'
      - select_option: {role: combobox, label: Priority *}
        options: '{{priority}}'
      - click: {role: button, label: Submit}
        then: {text: Updated by, exact: true, sends: '{{due}}'}
