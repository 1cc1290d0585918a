version: 1
task: Select 11/11/2016 as the date and hit submit.
url: http://127.0.0.1/miniwob/choose-date-medium.html?seed=1
steps:
  - click: {role: textbox, label: Date, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Date"]/following::input[not(@type="hidden")][1]'}
    then: {changed: true}
  - click: {label: Prev}
    then: {gone: Prev, changed: true}
  - click: {role: link, label: '11'}
    then: {changed: true}
  - click: {role: button, label: Submit}
