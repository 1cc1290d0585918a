version: 1
task: Enter the username "vina" and the password "US" into the text fields and press login.
url: http://127.0.0.1/miniwob/login-user.html?seed=1
steps:
  - type_text: {role: textbox, label: Username, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Username"]/following::input[not(@type="hidden")][1]'}
    text: vina
  - type_text: {role: textbox, label: Password, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Password"]/following::input[not(@type="hidden")][1]'}
    text: US
  - click: {role: button, label: Login}
