version: 1
task: Generate a number less than 5, then press submit.
url: http://127.0.0.1/miniwob/generate-number.html?seed=1
steps:
  - click: {role: button, label: Generate}
    then: {changed: true}
  - click: {role: button, label: Generate}
    then: {changed: true}
  - click: {role: button, label: Generate}
    then: {changed: true}
  - click: {role: button, label: Submit}
