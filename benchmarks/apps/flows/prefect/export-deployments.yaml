version: 2
task: List the deployments that a search for {{team}} finds
url: http://127.0.0.1:41199/deployments
variables:
  team: sales
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - type_text: {role: searchbox, label: Search deployments}
    text: '{{team}}'
  - read_list: deployments
    columns: {name: {header: Deployment, selector: a.deployment-list__name}}
