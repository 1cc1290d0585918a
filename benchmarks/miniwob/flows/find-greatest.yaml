version: 1
task: Find and pick the card with the greatest number, then press submit.
url: http://127.0.0.1/miniwob/find-greatest.html?seed=1
steps:
  - click: {label: '11'}
  - click: {role: button, label: Submit}
