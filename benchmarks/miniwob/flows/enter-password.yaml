version: 1
task: Enter the password "fU" into both text fields and press submit.
url: http://127.0.0.1/miniwob/enter-password.html?seed=1
steps:
  - type_text: {role: textbox, label: Password, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Password"]/following::input[not(@type="hidden")][1]'}
    text: fU
  - type_text: {role: textbox, label: Verify password, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Verify password"]/following::input[not(@type="hidden")][1]'}
    text: fU
  - click: {role: button, label: Submit}
