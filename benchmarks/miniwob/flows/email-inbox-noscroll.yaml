version: 1
task: Find the email by Coletta and reply to them with the text "Odio fermentum quam auctor.".
url: http://127.0.0.1/miniwob/email-inbox-noscroll.html?seed=1
steps:
  - click: {label: 'Coletta Justo. Facilisi.. Placerat neque,..'}
    then: {text: Justo. Facilisis, changed: true}
  - click: {label: Reply}
    then: {text: subject, changed: true}
  - type_text: {role: textbox, label: ''}
    text: Odio fermentum quam auctor.
  - click: {label: (send), selector: '#send-reply'}
