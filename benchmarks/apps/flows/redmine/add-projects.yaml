version: 2
task: 'Add the project {{name}} with the identifier {{identifier}} and the description {{description}}. Public: {{public}}'
url: http://127.0.0.1:39283/projects/new
variables:
  name: Garden centre
  identifier: plants
  description: Seeds and pots
  public: 'no'
steps:
  - type_text: {role: textbox, label: Name *}
    text: '{{name}}'
  - type_text: {role: textbox, label: Description}
    text: '{{description}}'
  - type_text: {role: textbox, label: Identifier *}
    text: '{{identifier}}'
  - set_checked: {role: checkbox, label: Public}
    checked: '{{public}}'
  - click: {role: button, label: Create}
    then: {url: /projects/*/settings, text: Successful creation, sends: ['{{name}}', '{{description}}', '{{identifier}}']}
