version: 1
task: Enter an item that starts with "Ce" and ends with "lic".
url: http://127.0.0.1/miniwob/use-autocomplete-nodelay.html?seed=1
steps:
  - type_text: {role: textbox, label: Tags, widget: keys}
    text: Ce
  - click: {role: listitem, label: Central African Republic, selector: li.ui-menu-item}
    then: {gone: Central African Republic, changed: true}
  - click: {role: button, label: Submit}
