version: 1
task: Search for crime movies directed by Curry from year 1995.
url: http://127.0.0.1/miniwob/multi-layouts.html?seed=1
steps:
  - type_text: {role: textbox, label: Released Date, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Released Date"]/following::input[not(@type="hidden")][1]'}
    text: '1995'
  - type_text: {role: textbox, label: Director Name, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Director Name"]/following::input[not(@type="hidden")][1]'}
    text: Curry
  - type_text: {role: textbox, label: Movie Genre, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Movie Genre"]/following::input[not(@type="hidden")][1]'}
    text: crime
  - click: {role: button, label: Go!}
