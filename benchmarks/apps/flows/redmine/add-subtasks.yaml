version: 2
url: http://127.0.0.1:35375/projects/shop/issues/new
variables:
  subject: Count the stock
  parent: '91'
  start: '2031-04-17'
  hours: '2.5'
  done: 20 %
  watchers: Ada Lovelace; 明 李
steps:
  - type_text: {role: textbox, label: Subject *}
    text: '{{subject}}'
  - type_text: {role: textbox, label: Parent task, widget: keys}
    text: '{{parent}}'
  - press_key: Tab
    then: {changed: true}
  - type_text: {role: textbox, label: Start date}
    text: '{{start}}'
  - type_text: {role: textbox, label: Estimated time}
    text: '{{hours}}'
  - select_option: {role: combobox, label: '% Done'}
    options: '{{done}}'
  - choose: {role: checkbox, group: 'issue[watcher_user_ids][]'}
    options: '{{watchers}}'
  - click: {role: button, label: Create}
    then: {url: /issues/*, text: Added by, sends: ['{{subject}}', '{{parent}}', '{{start}}', '{{hours}}']}
