version: 1
task: Select GDKkQ and click Submit.
url: http://127.0.0.1/miniwob/click-option.html?seed=1
steps:
  - click: {role: radio, label: GDKkQ}
    then: {checked: true}
  - click: {role: button, label: Submit}
