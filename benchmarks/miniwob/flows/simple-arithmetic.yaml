version: 1
task: Solve the math problem and type your answer into the textbox. Press submit when done.
url: http://127.0.0.1/miniwob/simple-arithmetic.html?seed=1
steps:
  - type_text: {role: textbox, label: 1 + 2 =, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="1 + 2 ="]/following::input[not(@type="hidden")][1]'}
    text: '3'
  - click: {role: button, label: Submit}
