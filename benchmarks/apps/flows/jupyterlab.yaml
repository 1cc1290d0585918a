version: 1
task: Log in with the token {{PASSWORD}}. Make a folder {{folder}}, and in it a Python notebook {{notebook}}. Its first cell is the Markdown heading {{heading}}, and its second runs {{code}}. Save it
url: http://127.0.0.1:39919
variables:
  folder: reports
  notebook: totals
  heading: Quarterly sums
  code: print(sum(range(101)))
secrets:
  PASSWORD: {origins: 'http://127.0.0.1:39919'}
steps:
  - type_text: {role: textbox, label: Password or token}
    text: '{{PASSWORD}}'
    submit: true
    then: {url: /lab}
  - click: {role: button, label: New Folder}
    then: {text: Notebook, changed: true}
  - type_text: {role: textbox, label: '', widget: keys}
    text: '{{folder}}'
    submit: true
    then: {changed: true}
  - click: {role: button, label: '{{folder}}'}
    count: 2
    then: {url: /lab/tree/*}
  - click: {role: button, label: Python 3 (ipykernel), row: Notebook, kind: div.jp-LauncherCard}
    then: {url: /lab/tree/*/Untitled.ipynb, text: Mode}
  - expect: {text: Idle}
    timeout: 60
  - select_option: {role: combobox, label: Cell type}
    options: Markdown
  - type_text: {role: textbox, label: 'You can use Markdown and LaTeX: $ α^2 $', selector: div.cm-content.cm-lineWrapping, widget: editor}
    text: '# {{heading}}'
  - press_key: Shift+Enter
    then: {text: '{{heading}}', changed: true}
  - type_text: {role: textbox, label: '', widget: editor}
    text: '{{code}}'
  - click: {role: button, label: Run this cell and advance (Shift+Enter)}
    then: {changed: true}
  - click: {role: button, label: Save and create checkpoint (Ctrl+S)}
    then: {text: Rename file, changed: true}
  - type_text: {role: textbox, label: File name}
    text: '{{notebook}}.ipynb'
  - click: {role: button, label: Rename and Save}
    then: {url: /lab/tree/*/*, text: Saving completed}
