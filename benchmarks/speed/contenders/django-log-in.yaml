url: http://localhost:8000/admin/
secrets: [PASSWORD]
steps:
  - {type_text: Username, text: admin}
  - {type_text: Password, text: '{{PASSWORD}}'}
  - {click: Log in, then: {url: /admin/}}
