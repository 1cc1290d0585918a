version: 1
task: Find the email by Coletta and click the trash icon to delete it.
url: http://127.0.0.1/miniwob/email-inbox-delete.html?seed=1
steps:
  - click: {label: (delete), row: Coletta, kind: span.trash}
    then: {gone: Coletta}
