version: 1
task: 'Book the shortest one-way flight from: Cincinnati, OH to: LEX on 10/16/2016.'
url: http://127.0.0.1/miniwob/book-flight.html?seed=1
steps:
  - type_text: {role: textbox, label: From, widget: keys}
    text: Cincinnati
  - click: {role: listitem, label: 'Cincinnati, OH (CVG)', selector: li.ui-menu-item}
    then: {gone: 'Cincinnati, OH (CVG)'}
  - type_text: {role: textbox, label: To, widget: keys}
    text: LEX
  - click: {role: listitem, label: 'Lexington, KY (LEX)', selector: 'ul.ui-menu.ui-widget.ui-widget-content > li:nth-child(2)'}
    then: {gone: 'Lexington, KY (LEX)'}
  - click: {role: textbox, label: Departure Date, selector: 'xpath=//text()[normalize-space(translate(., ":", ""))="Departure Date"]/following::input[not(@type="hidden")][1]'}
    then: {changed: true}
  - click: {label: Prev}
    then: {changed: true}
  - click: {label: Prev}
    then: {gone: Prev, changed: true}
  - click: {role: link, label: '16'}
    then: {changed: true}
  - click: {role: button, label: Search}
  - click: {role: button, label: Book flight for $209, row: 'Cincinnati, OH (CVG)'}
