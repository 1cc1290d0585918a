version: 1
task: Use the textbox to enter "Riley" and press "Search", then find and click the 7th search result.
url: http://127.0.0.1/miniwob/search-engine.html?seed=1
steps:
  - type_text: {role: textbox, label: ''}
    text: Riley
  - click: {role: button, label: Search}
  - click: {role: link, label: '3'}
    then: {changed: true}
  - click: {role: link, label: Riley}
