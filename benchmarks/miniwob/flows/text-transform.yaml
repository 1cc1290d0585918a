version: 1
task: Type the text below into the text field and press Submit.
url: http://127.0.0.1/miniwob/text-transform.html?seed=1
steps:
  - type_text: {role: textbox, label: D, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="D"]/following::input[not(@type="hidden")][1]'}
    text: aIGD
  - click: {role: button, label: Submit}
