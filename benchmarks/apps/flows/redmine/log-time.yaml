version: 2
task: Log {{hours}} hours on issue {{issue}} on {{date}}, activity {{activity}}, comment {{comment}}
url: http://127.0.0.1:39283/time_entries/new
variables:
  issue: '33'
  date: '2031-02-17'
  hours: '3.5'
  comment: Planning
  activity: Design
steps:
  - type_text: {role: textbox, label: Issue, widget: keys}
    text: '{{issue}}'
  - type_text: {role: textbox, label: Date *}
    text: '{{date}}'
  - type_text: {role: textbox, label: Hours *}
    text: '{{hours}}'
  - type_text: {role: textbox, label: Comment}
    text: '{{comment}}'
  - select_option: {role: combobox, label: Activity *}
    options: '{{activity}}'
  - click: {role: button, label: Create}
    then: {url: /projects/*/time_entries, text: Successful creation, sends: ['{{issue}}', '{{date}}', '{{hours}}', '{{comment}}']}
