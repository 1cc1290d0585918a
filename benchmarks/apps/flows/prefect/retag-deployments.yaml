version: 2
task: Add the tag {{tag}} to each deployment that a search for {{team}} finds
url: http://127.0.0.1:33437/deployments
variables:
  team: support
  tag: checked
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - type_text: {role: searchbox, label: Search deployments}
    text: '{{team}}'
  - read_list: deployments
    columns: {name: {header: Deployment, selector: a.deployment-list__name}}
  - for_each: deployments
    steps:
      - click: {role: button, label: (default), row: '{{deployments.name}}', kind: button}
        then: {changed: true}
      - click: {role: button, label: Edit}
        then: {url: /deployments/deployment/*/edit, text: General, exact: true, sends: []}
      - click: {role: button, label: '{{team}}'}
        then: {changed: true}
      - type_text: {role: combobox, label: Add tag}
        text: '{{tag}}'
      - click: {role: option, label: '{{tag}}'}
        then: {changed: true}
      - click: {role: button, label: Save}
        then: {url: /deployments/deployment/*, text: Last Updated, exact: true, sends: '{{tag}}'}
