version: 1
task: Resize the textarea so that the width is larger than its initial size then press Submit.
url: http://127.0.0.1/miniwob/resize-textarea.html?seed=1
steps:
  - drag: {label: (resizable handle se gripsmall), selector: div.ui-resizable-handle.ui-resizable-se.ui-icon}
    dx: 30
  - click: {role: button, label: Submit}
