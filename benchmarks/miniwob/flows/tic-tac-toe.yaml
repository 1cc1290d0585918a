version: 1
task: Playing as 'X', win a game of tic-tac-toe.
url: http://127.0.0.1/miniwob/tic-tac-toe.html?seed=1
steps:
  - click: {label: (ttt), nth: 5, of: 9, selector: '#ttt-4'}
    then: {changed: true}
  - click: {label: (ttt), nth: 1, of: 7, selector: '#ttt-0'}
    then: {changed: true}
  - click: {label: (ttt), nth: 2, of: 5, selector: '#ttt-2'}
    then: {changed: true}
  - click: {label: (ttt), nth: 1, of: 3, selector: '#ttt-1'}
    then: {changed: true}
