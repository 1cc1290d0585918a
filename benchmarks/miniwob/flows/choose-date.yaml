version: 1
task: Select 03/05/2016 as the date and hit submit.
url: http://127.0.0.1/miniwob/choose-date.html?seed=1
steps:
  - click: {role: textbox, label: Date, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Date"]/following::input[not(@type="hidden")][1]'}
    then: {changed: true}
  - press_key: PageUp PageUp PageUp PageUp PageUp PageUp PageUp PageUp PageUp
    then: {changed: true}
  - click: {role: link, label: '5'}
    then: {changed: true}
  - click: {role: button, label: Submit}
