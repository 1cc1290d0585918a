version: 1
task: Navigate through the file tree. Find and click on the folder or file named "Truman".
url: http://127.0.0.1/miniwob/navigate-tree.html?seed=1
steps:
  - click: {label: Truman}
    then: {changed: true}
