version: 1
task: Select 12/06/2016 as the date and hit submit.
url: http://127.0.0.1/miniwob/choose-date-easy.html?seed=1
steps:
  - click: {role: textbox, label: Date, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Date"]/following::input[not(@type="hidden")][1]'}
    then: {changed: true}
  - click: {role: link, label: '6'}
    then: {changed: true}
  - click: {role: button, label: Submit}
