version: 1
task: Select Alvera>Terza>Ludovika
url: http://127.0.0.1/miniwob/click-menu.html?seed=1
steps:
  - hover: {role: menuitem, label: Alvera}
  - hover: {role: menuitem, label: Terza, row: Alvera}
  - click: {role: menuitem, label: Ludovika, row: Terza}
    then: {gone: Terza}
