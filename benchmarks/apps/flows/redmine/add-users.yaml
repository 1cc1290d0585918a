version: 2
url: http://127.0.0.1:35375/users/new
variables:
  login: gracie
  first_name: Grace
  last_name: Hopper
  email: g@example.org
  language: French (Français)
  administrator: 'yes'
steps:
  - type_text: {role: textbox, label: Login *}
    text: '{{login}}'
  - type_text: {role: textbox, label: First name *}
    text: '{{first_name}}'
  - type_text: {role: textbox, label: Last name *}
    text: '{{last_name}}'
  - type_text: {role: textbox, label: Email *}
    text: '{{email}}'
  - select_option: {role: combobox, label: Language}
    options: '{{language}}'
  - set_checked: {role: checkbox, label: Administrator}
    checked: '{{administrator}}'
  - click: {role: checkbox, label: Generate password, row: Authentication}
    then: {checked: true}
  - click: {role: button, label: Create}
    then: {url: /users/*/edit, text: created, sends: ['{{login}}', '{{first_name}}', '{{last_name}}', '{{email}}']}
