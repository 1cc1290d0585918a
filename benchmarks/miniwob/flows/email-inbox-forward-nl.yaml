version: 1
task: Forward to Cathrine the email from Evy.
url: http://127.0.0.1/miniwob/email-inbox-forward-nl.html?seed=1
steps:
  - click: {label: Evy Nulla. Tortor. Placera..}
    then: {text: to me, changed: true}
  - click: {label: Forward}
    then: {text: subject, changed: true}
  - type_text: {role: textbox, label: to, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="to"]/following::input[not(@type="hidden")][1]'}
    text: Cathrine
  - click: {label: (send), selector: '#send-forward'}
