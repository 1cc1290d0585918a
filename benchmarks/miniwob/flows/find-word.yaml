version: 1
task: Find the 2nd word in the paragraph, type that into the textbox and press "Submit".
url: http://127.0.0.1/miniwob/find-word.html?seed=1
steps:
  - read: dis
    text: Dis {{dis}} proin
  - type_text: {role: textbox, label: ''}
    text: '{{dis}}'
  - click: {role: button, label: Submit}
