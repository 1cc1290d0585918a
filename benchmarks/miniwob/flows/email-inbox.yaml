version: 1
task: Find the email by Cathrine and click the star icon to mark it as important.
url: http://127.0.0.1/miniwob/email-inbox.html?seed=1
steps:
  - click: {label: (star), row: Cathrine, kind: span.star}
    then: {gone: Cathrine, changed: true}
