version: 1
task: Highlight the text in the paragraph below and click submit.
url: http://127.0.0.1/miniwob/highlight-text.html?seed=1
steps:
  - select_text: Dis urna proin placerat
  - click: {role: button, label: Submit}
