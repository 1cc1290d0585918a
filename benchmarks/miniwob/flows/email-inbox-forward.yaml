version: 1
task: Find the email by Coletta and forward that email to Odette.
url: http://127.0.0.1/miniwob/email-inbox-forward.html?seed=1
steps:
  - click: {label: 'Coletta Justo. Facilisi.. Placerat neque,..'}
    then: {text: Justo. Facilisis, changed: true}
  - click: {label: Forward}
    then: {text: subject, changed: true}
  - type_text: {role: textbox, label: to, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="to"]/following::input[not(@type="hidden")][1]'}
    text: Odette
  - click: {label: (send), selector: '#send-forward'}
