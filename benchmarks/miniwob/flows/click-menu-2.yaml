version: 1
task: Click the "Menu" button, and then find and click on the item labeled "Prev".
url: http://127.0.0.1/miniwob/click-menu-2.html?seed=1
steps:
  - click: {role: button, label: Menu}
    then: {changed: true}
  - hover: {role: menuitem, label: Playback}
  - click: {role: menuitem, label: Prev}
    then: {gone: Prev}
