version: 1
task: Solve for x and type your answer into the textbox. Press Submit when done.
url: http://127.0.0.1/miniwob/simple-algebra.html?seed=1
steps:
  - type_text: {role: textbox, label: x =, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="x ="]/following::input[not(@type="hidden")][1]'}
    text: '20'
  - click: {role: button, label: Submit}
