version: 2
task: Create the process work pool {{name}} with the description {{description}}
url: http://127.0.0.1:35425/work-pools
variables:
  name: garage
  description: For tests
steps:
  - click: {role: button, label: Skip}
    then: {gone: Skip, changed: true}
  - if: {missing: {role: link, label: '{{name}}'}}
    steps:
      - click: {role: button, label: (small), selector: a.p-button.p-button--outline.text-sm}
        then: {url: /work-pools/create}
      - wait: 2
      - click: {role: radio, label: Process Process Execute flow runs as subprocesses on a worker. Works well for local execution when first getting started., selector: 'div.p-content > div:nth-child(9) > div:nth-child(1) > div:nth-child(1) > div:nth-child(2) > input:nth-child(1)'}
        then: {gone: Process Process Execute flow runs as subprocesses on a worker. Works well for local execution when first getting started., changed: true}
      - type_text: {role: textbox, label: Name}
        text: '{{name}}'
      - type_text: {role: textbox, label: Description (Optional)}
        text: '{{description}}'
      - click: {role: button, label: Next}
        then: {text: Name given to infrastructure created by a worker}
      - click: {role: button, label: Create}
        then: {url: /work-pools/work-pool/*, text: Last Updated, sends: ['{{name}}', '{{description}}']}
