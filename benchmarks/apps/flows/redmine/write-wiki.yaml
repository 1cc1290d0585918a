version: 2
task: Write the page with the text {{text}} and the comment {{comment}}
url: http://127.0.0.1:39875/projects/{{project}}/wiki/{{page}}
variables:
  project: shop
  page: Delivery
  text: We deliver on Fridays
  comment: First draft
steps:
  - type_text: {role: textbox, label: '', section: '{{page}}', kind: 'textarea[name="content[text]"]'}
    text: '{{text}}'
  - type_text: {role: textbox, label: Comment, section: '{{page}}', kind: 'input[name="content[comments]"]'}
    text: '{{comment}}'
  - click: {role: button, label: Save, section: '{{page}}'}
    then: {text: Updated by, exact: true, sends: ['{{text}}', '{{comment}}']}
