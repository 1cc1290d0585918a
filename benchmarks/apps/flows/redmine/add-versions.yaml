version: 2
url: http://127.0.0.1:35375/projects/shop/versions/new
variables:
  name: Spring release
  description: First draft
  due: '2031-03-14'
  sharing: With project hierarchy
steps:
  - type_text: {role: textbox, label: Name *}
    text: '{{name}}'
  - type_text: {role: textbox, label: Description}
    text: '{{description}}'
  - type_text: {role: textbox, label: Due date}
    text: '{{due}}'
  - select_option: {role: combobox, label: Sharing}
    options: '{{sharing}}'
  - click: {role: button, label: Create}
    then: {url: /projects/shop/*/versions, text: Successful creation, sends: ['{{name}}', '{{description}}', '{{due}}']}
