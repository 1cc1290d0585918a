version: 2
task: Export the name and value of the variables that a search for {{word}} finds
url: http://127.0.0.1:33437/variables
variables:
  word: channel
steps:
  - click: {role: button, label: Skip}
    then: {text: '"eu-west"', changed: true}
  - type_text: {role: searchbox, label: Search variables}
    text: '{{word}}'
  - read_list: variables
    columns: {name: Name, value: {header: Value, pattern: '"{}"'}}
