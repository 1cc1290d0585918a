version: 1
task: Select Bobine from the list and click Submit.
url: http://127.0.0.1/miniwob/choose-list.html?seed=1
steps:
  - select_option: {role: combobox, label: ''}
    options: Bobine
  - click: {role: button, label: Submit}
