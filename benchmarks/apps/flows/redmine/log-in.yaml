version: 2
task: Log in as admin with {{PASSWORD}}
url: http://127.0.0.1:39283/login
secrets:
  PASSWORD: {origins: 'http://127.0.0.1:39283'}
steps:
  - type_text: {role: textbox, label: Login}
    text: admin
  - type_text: {role: textbox, label: Password Lost password}
    text: '{{PASSWORD}}'
    submit: true
    then: {url: /my/page, text: Logged in as, sends: []}
