version: 1
task: Drag Gerda to the 3rd position.
url: http://127.0.0.1/miniwob/drag-items.html?seed=1
steps:
  - drag: {role: listitem, label: Gerda, selector: 'ul.ui-sortable > li:nth-child(2)'}
    to: {role: listitem, label: Alvera, selector: 'ul.ui-sortable > li:nth-child(3)'}
