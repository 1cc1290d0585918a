version: 1
task: Log in as admin with {{PASSWORD}}. Add the user {{login}} with the real name {{name}}, the email {{email}} and the password {{PASSWORD}}. Then create the page {{page}} with the heading {{name}}, the text "{{about}}" and the edit summary Welcome
url: http://127.0.0.1:38739
variables:
  login: ada
  name: Ada Lovelace
  email: countess@example.com
  page: engines
  about: Writes programs for the analytical machine.
secrets:
  PASSWORD: {origins: 'http://127.0.0.1:38739'}
steps:
  - click: {role: link, label: Log In}
    then: {url: /doku.php}
  - type_text: {role: textbox, label: Username}
    text: admin
  - type_text: {role: textbox, label: Password}
    text: '{{PASSWORD}}'
  - click: {role: button, label: Log In}
    then: {text: 'Logged in as: Admin (admin)'}
  - click: {role: link, label: Admin}
  - click: {role: link, label: User Manager}
  - type_text: {role: textbox, label: User, section: Add user}
    text: '{{login}}'
  - type_text: {role: textbox, label: Password}
    text: '{{PASSWORD}}'
  - type_text: {role: textbox, label: once again}
    text: '{{PASSWORD}}'
  - type_text: {role: textbox, label: Real Name, section: Add user}
    text: '{{name}}'
  - type_text: {role: textbox, label: Email, section: Add user}
    text: '{{email}}'
  - click: {role: button, label: Add}
    then: {text: User added successfully}
  - type_text: {role: textbox, label: Search, selector: 'input[name="q"]', widget: keys}
    text: '{{page}}'
    submit: true
  - click: {role: link, label_has: '{{page}}'}
  - type_text: {role: textbox, label: '', name: wikitext}
    text: |-
      ====== {{name}} ======

      {{about}}
  - type_text: {role: textbox, label: Edit summary, widget: keys}
    text: Welcome
  - click: {role: button, label: Save}
    then: {text: '{{name}}', changed: true}
