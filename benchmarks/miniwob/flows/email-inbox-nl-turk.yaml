version: 1
task: Delete all messages from Coletta.
url: http://127.0.0.1/miniwob/email-inbox-nl-turk.html?seed=1
steps:
  - click: {label: (delete), row: Coletta, kind: span.trash}
    then: {gone: Coletta}
