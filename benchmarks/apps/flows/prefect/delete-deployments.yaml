version: 2
task: Delete each deployment that has the tag {{tag}}
url: http://127.0.0.1:41047/deployments
variables:
  tag: sales
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - scroll: bottom
  - read_list: deployments
    columns: {name: {header: Deployment, selector: a.deployment-list__name}, tag: Tags}
    next: {role: button, label: (small)}
  - for_each: deployments
    where: {tag: '{{tag}}'}
    steps:
      - click: {role: button, label: (default), row: '{{deployments.name}}', kind: button}
        then: {changed: true}
      - click: {role: button, label: Delete}
        then: {text: 'Are you sure you want to delete {{tag}}', changed: true}
      - click: {role: button, label: Delete}
        then: {gone: Delete, changed: true, sends: [], alert: true}
