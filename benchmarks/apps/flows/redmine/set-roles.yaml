version: 2
task: In the project {{project}}, give the member {{member}} just the roles {{roles}}
url: http://127.0.0.1:35375/projects
variables:
  project: Warehouse
  member: Ada Lovelace
  roles: Manager, Reporter
steps:
  - click: {role: link, label: '{{project}}'}
    then: {url: /projects/*}
  - click: {role: link, label: Settings, section: '{{project}}'}
    then: {url: /projects/*/settings}
  - click: {role: link, label: Members}
    then: {url: /projects/*/settings/members}
  - click: {role: link, label: Edit, row: '{{member}}'}
    then: {changed: true}
  - choose: {role: checkbox, group: 'membership[role_ids][]'}
    options: '{{roles}}'
  - click: {role: button, label: Save, row: '{{member}}'}
    then: {text: '{{roles}}', changed: true, sends: []}
