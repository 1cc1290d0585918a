version: 1
task: Drag Marcille to the bottom right.
url: http://127.0.0.1/miniwob/drag-items-grid.html?seed=1
steps:
  - drag: {role: listitem, label: Marcille, selector: 'ul.ui-sortable > li:nth-child(4)'}
    to: {role: listitem, label: Mead, selector: 'ul.ui-sortable > li:nth-child(9)'}
