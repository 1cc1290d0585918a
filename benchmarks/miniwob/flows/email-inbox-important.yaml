version: 1
task: Find the email by Coletta and click the star icon to mark it as important.
url: http://127.0.0.1/miniwob/email-inbox-important.html?seed=1
steps:
  - click: {label: (star), row: Coletta, kind: span.star}
    then: {gone: Coletta, changed: true}
