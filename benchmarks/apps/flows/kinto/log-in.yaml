version: 2
task: Log in as admin with {{PASSWORD}}
url: http://127.0.0.1:41365/v1/admin/
secrets:
  PASSWORD: {origins: 'http://127.0.0.1:41365'}
steps:
  - click: {role: radio, label: Kinto Account Auth}
    then: {checked: true}
  - type_text: {role: textbox, label: Username*}
    text: admin
  - type_text: {role: textbox, label: Password*}
    text: '{{PASSWORD}}'
    submit: true
    then: {text: 'Connected as account:admin on', changed: true, sends: []}
