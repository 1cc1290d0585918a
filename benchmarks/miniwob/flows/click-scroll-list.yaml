version: 1
task: Select Christal from the scroll list and click Submit.
url: http://127.0.0.1/miniwob/click-scroll-list.html?seed=1
steps:
  - select_option: {role: listbox, label: ''}
    options: Christal
  - click: {role: button, label: Submit}
