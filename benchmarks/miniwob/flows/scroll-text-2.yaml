version: 1
task: Scroll the textarea to the top of the text hit submit.
url: http://127.0.0.1/miniwob/scroll-text-2.html?seed=1
steps:
  - scroll: top
    within: {role: textbox, label: ''}
  - click: {role: button, label: Submit}
