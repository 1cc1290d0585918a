# A flow of version 1, with every kind of step. Every later release must open it: do not edit it.
version: 1
task: Order {{item}}
url: http://127.0.0.1:8000/shop
variables:
  item: Tea
  zip: 01234
secrets:
  PASSWORD: {origins: 'http://127.0.0.1:8000'}
  OTP: {totp: true}
steps:
  - click: {role: button, label: Agree}
    optional: true
  - type_text: {role: textbox, label: Password, section: Sign in, widget: keys}
    text: '{{PASSWORD}}'
  - type_text: {role: textbox, name: code, selector: '#code'}
    text: '{{OTP}}'
    submit: true
    then: {url: /shop, text: Welcome}
  - hand_over: Solve the captcha
  - scroll: down
    within: {tag: div}
    until: {label: Add, row: '{{item}}'}
  - click: {role: button, label: Add, row: '{{item}}'}
    then: {changed: true}
  - hover: {label_has: Basket}
  - drag: {label: Tea, nth: 1, of: 2}
    to: Gift box
    dx: 4
    via: 9,0 9,9
  - select_option: {role: combobox, label: Country, frame: Address}
    options: NO
  - type_text: Post code
    text: {{zip}}
  - upload_file: {role: button, label: Card}
    path: card.png
  - select_text: Terms … apply
  - press_key: Control+b
  - click: {role: link, label: Pay, href: /pay}
    then: {dialog: Pay now}
  - answer_dialog: accept
    then: {tab: opened}
  - read: order
    text: Your order number is {{order}}.
  - read: price
    row: '{{item}}'
    column: Price
  - switch_tab: 0
  - goto: /orders/{{order}}
    then: {download: '*.pdf'}
  - go_back
  - wait: 0.5
  - call: notify
    arguments: {about: '{{order}}'}
    into: ticket
  - extract_text: summary
    query: Total
  - expect: {text: Thank you, gone: Pay}
    timeout: 30
