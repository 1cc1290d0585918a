version: 1
task: Search for crime movies directed by Curry from year 1995.
url: http://127.0.0.1/miniwob/multi-orderings.html?seed=1
steps:
  - type_text: {role: textbox, label: Year, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Year"]/following::input[not(@type="hidden")][1]'}
    text: '1995'
  - type_text: {role: textbox, label: Genre, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Genre"]/following::input[not(@type="hidden")][1]'}
    text: crime
  - type_text: {role: textbox, label: Director, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Director"]/following::input[not(@type="hidden")][1]'}
    text: Curry
  - click: {label: Submit}
