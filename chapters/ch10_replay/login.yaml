version: 1
task: Log in as alice
secrets: [PASSWORD]
steps:
  - type_text: {role: textbox, label: Username}
    text: alice
  - type_text: {role: textbox, label: Password}
    text: '{{PASSWORD}}'
  - click: {role: button, label: Sign in}
    then: {text: Signed in as alice}
