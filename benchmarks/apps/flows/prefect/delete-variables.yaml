version: 2
task: Delete each variable that a search for {{word}} finds
url: http://127.0.0.1:33437/variables
variables:
  word: channel
steps:
  - click: {role: button, label: Skip}
    then: {text: '"eu-west"', changed: true}
  - type_text: {role: searchbox, label: Search variables}
    text: '{{word}}'
  - expect: {text: Items per page}
  - read_list: variables
    columns: {name: Name}
  - for_each: variables
    steps:
      - click: {role: button, label: (default), row: '{{variables.name}}', kind: button.p-button.p-button--outline.h-10}
        then: {changed: true}
      - click: {role: button, label: Delete}
        then: {changed: true}
      - click: {role: button, label: Delete}
        then: {gone: Delete, changed: true, sends: [], alert: true}
