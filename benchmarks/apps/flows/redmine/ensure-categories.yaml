version: 2
task: Create the category {{name}} with the assignee {{assignee}}
url: http://127.0.0.1:39283/projects/shop/settings/categories
variables:
  name: Windows
  assignee: Zoë Müller
steps:
  - if: {missing: {role: link, label: Edit, row: '{{name}}'}}
    steps:
      - click: {role: link, label: New category}
        then: {url: /projects/shop/issue_categories/new}
      - type_text: {role: textbox, label: Name *}
        text: '{{name}}'
      - select_option: {role: combobox, label: Assignee}
        options: '{{assignee}}'
      - click: {role: button, label: Create}
        then: {url: /projects/shop/*/categories, text: Successful creation, sends: '{{name}}'}
