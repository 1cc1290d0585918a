version: 1
task: Find the last word in the text area, enter it into the text field and hit Submit.
url: http://127.0.0.1/miniwob/scroll-text.html?seed=1
steps:
  - type_text: {role: textbox, label: '', nth: 2, of: 2}
    text: fermentum
  - click: {role: button, label: Submit}
