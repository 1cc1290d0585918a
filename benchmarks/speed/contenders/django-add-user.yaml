version: 2
url: http://localhost:8000/admin/auth/user/add/
secrets: [NEW_PASSWORD]
steps:
  - {type_text: Username, text: '{{username}}'}
  - {type_text: Password, text: '{{NEW_PASSWORD}}'}
  - {type_text: Password confirmation, text: '{{NEW_PASSWORD}}'}
  - click: {role: button, label: Save}
    then: {text: was added successfully, sends: '{{username}}'}
