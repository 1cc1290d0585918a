version: 1
task: Use the terminal below to delete a file ending with the extension .gif
url: http://127.0.0.1/miniwob/terminal.html?seed=1
steps:
  - type_text: {label_has: Welcome! Type help for a list of available commands. Last login, widget: editor}
    text: ls
    submit: true
    then: {changed: true}
  - type_text: {label_has: Welcome! Type help for a list of available commands. Last login, widget: editor}
    text: rm directory.gif
    submit: true
    then: {text: user$ rm directory.gif, changed: true}
