version: 1
task: Create a 0.5 hours event named "Food", between 8AM and 12PM.
url: http://127.0.0.1/miniwob/daily-calendar.html?seed=1
steps:
  - hover: {label: (half hour), nth: 20, of: 48, selector: '#hh-19'}
  - click: {label: (half hour), nth: 20, of: 48, selector: '#hh-19'}
  - drag: {label: (half hour), nth: 20, of: 48, selector: '#hh-19'}
    dy: 3
    then: {changed: true}
  - type_text: {role: textbox, label: Event name}
    text: Food
  - click: {role: button, label: Create}
    then: {gone: Create, changed: true}
