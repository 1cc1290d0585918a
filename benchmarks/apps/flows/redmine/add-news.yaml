version: 2
url: http://127.0.0.1:39875/projects
variables:
  project: Shop
  title: Open on Sunday
  summary: From May
  text: Come and see us
steps:
  - click: {role: link, label: '{{project}}'}
    then: {url: /projects/*}
  - click: {role: link, label: News, section: '{{project}}'}
    then: {url: /projects/*/news}
  - click: {role: link, label: Add news}
    then: {text: Maximum size, changed: true}
  - type_text: {role: textbox, label: Title *}
    text: '{{title}}'
  - type_text: {role: textbox, label: Summary}
    text: '{{summary}}'
  - type_text: {role: textbox, label: Description *}
    text: '{{text}}'
  - click: {role: button, label: Create}
    then: {text: Successful creation, exact: true, sends: ['{{title}}', '{{summary}}', '{{text}}']}
