version: 1
task: Log in as alice
url: http://127.0.0.1:8000/login
secrets: [PASSWORD]
steps:
  - type_text: {role: textbox, label: Username}
    text: alice
  - type_text: {role: textbox, label: Password}
    text: '{{PASSWORD}}'
  - click: {role: button, label: Sign in}
    then: {text: Signed in as alice}
