version: 1
task: Highlight the text in the 1st paragraph and click submit.
url: http://127.0.0.1/miniwob/highlight-text-2.html?seed=1
steps:
  - select_text: Dis urna proin placerat neque,
  - click: {role: button, label: Submit}
