version: 1
task: Sort the numbers in increasing order, starting with the lowest number at the top of the list.
url: http://127.0.0.1/miniwob/drag-sort-numbers.html?seed=1
steps:
  - click: {role: button, label: Submit}
