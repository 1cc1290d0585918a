version: 1
task: Using the text editor, give everything the style underlined and press Submit.
url: http://127.0.0.1/miniwob/text-editor.html?seed=1
steps:
  - select_text: Cursus … Facilisis.
  - click: {role: button, label: (ql underline), selector: button.ql-underline}
    then: {changed: true}
  - click: {role: button, label: Submit}
