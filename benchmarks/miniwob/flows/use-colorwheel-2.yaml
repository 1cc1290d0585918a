version: 1
task: Select the following color with the color picker and hit Submit.
url: http://127.0.0.1/miniwob/use-colorwheel-2.html?seed=1
steps:
  - type_text: {role: textbox, label: Color, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Color"]/following::input[not(@type="hidden")][1]', widget: keys}
    text: '238928'
  - click: {role: button, label: Submit}
