version: 2
task: Give the user {{login}} the address {{email}} and the language {{language}}
url: http://127.0.0.1:39875/users
variables:
  login: ada
  email: ada@example.net
  language: French (Français)
steps:
  - click: {role: link, label: '{{login}}'}
    then: {url: /users/*/edit}
  - type_text: {role: textbox, label: Email *}
    text: '{{email}}'
  - select_option: {role: combobox, label: Language}
    options: '{{language}}'
  - click: {role: button, label: Save}
    then: {text: Successful update, exact: true, sends: '{{email}}'}
