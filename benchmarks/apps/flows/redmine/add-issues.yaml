version: 2
task: 'Add a {{tracker}} issue {{subject}} with description {{description}}, priority {{priority}}, assignee {{assignee}}, due {{due}}, private: {{private}}'
url: http://127.0.0.1:39283/projects/shop/issues/new
variables:
  tracker: Feature
  subject: Paint the wall
  description: In blue
  priority: High
  assignee: Ada Lovelace
  due: '2031-03-14'
  private: 'yes'
steps:
  - select_option: {role: combobox, label: Tracker *}
    options: '{{tracker}}'
  - type_text: {role: textbox, label: Subject *}
    text: '{{subject}}'
  - type_text: {role: textbox, label: Description}
    text: '{{description}}'
  - select_option: {role: combobox, label: Priority *}
    options: '{{priority}}'
  - select_option: {role: combobox, label: Assignee}
    options: '{{assignee}}'
  - type_text: {role: textbox, label: Due date}
    text: '{{due}}'
  - set_checked: {role: checkbox, label: Private}
    checked: '{{private}}'
  - click: {role: button, label: Create}
    then: {url: /issues/*, text: Added by, sends: ['{{subject}}', '{{description}}', '{{due}}']}
