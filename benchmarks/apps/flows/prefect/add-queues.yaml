version: 2
url: http://127.0.0.1:41047/work-pools/work-pool/office?tab=Work+Queues
variables:
  name: morning
  description: Early jobs
  limit: '6'
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - click: {role: button, label: (small), selector: a.p-button.p-button--outline.text-sm}
    then: {url: /work-pools/work-pool/office/queue/create}
  - type_text: {role: textbox, label: Name}
    text: '{{name}}'
  - type_text: {role: textbox, label: Description (Optional)}
    text: '{{description}}'
  - type_text: {role: spinbutton, label: Flow Run Concurrency (Optional), widget: keys}
    text: '{{limit}}'
  - click: {role: button, label: Create}
    then: {url: /work-pools/work-pool/office/queue/*, text: Last Updated, sends: ['{{name}}', '{{description}}', '{{limit}}']}
