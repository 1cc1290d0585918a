version: 1
task: Mark the numbers below as odd or even and press submit when done.
url: http://127.0.0.1/miniwob/odd-or-even.html?seed=1
steps:
  - click: {role: button, label: Odd, row: '-3'}
  - click: {role: button, label: Even, row: '-2'}
  - click: {role: button, label: Odd, row: '3'}
  - click: {role: button, label: Submit}
