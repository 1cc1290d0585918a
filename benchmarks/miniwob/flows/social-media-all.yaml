version: 1
task: Click the "Reply" button on all posts by @dis and then click Submit.
url: http://127.0.0.1/miniwob/social-media-all.html?seed=1
steps:
  - click: {label: (reply), row: Nisl viverra pharetra scelerisque., kind: span.reply}
  - click: {label: (reply), row: Nunc tortor., kind: span.reply}
  - click: {label: (reply), row: Justo aliquet volutpat. Viverra sociis., kind: span.reply}
  - click: {role: button, label: Submit}
