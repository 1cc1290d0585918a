version: 1
task: Enter the value that corresponds with each label into the form and submit when done.
url: http://127.0.0.1/miniwob/read-table-2.html?seed=1
steps:
  - type_text: {role: textbox, label: Last name, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Last name"]/following::input[not(@type="hidden")][1]'}
    text: Nielsen
  - type_text: {role: textbox, label: Color, selector: '#tt2'}
    text: orange
  - click: {role: button, label: Submit}
