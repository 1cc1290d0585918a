version: 1
task: Select -7 with the spinner and hit Submit.
url: http://127.0.0.1/miniwob/use-spinner.html?seed=1
steps:
  - click: {role: button, label: (space), nth: 2, of: 2, selector: 'span.ui-spinner.ui-corner-all.ui-widget > a:nth-child(3)'}
  - click: {role: button, label: (space), nth: 2, of: 2, selector: 'span.ui-spinner.ui-corner-all.ui-widget > a:nth-child(3)'}
  - click: {role: button, label: (space), nth: 2, of: 2, selector: 'span.ui-spinner.ui-corner-all.ui-widget > a:nth-child(3)'}
  - click: {role: button, label: (space), nth: 2, of: 2, selector: 'span.ui-spinner.ui-corner-all.ui-widget > a:nth-child(3)'}
  - click: {role: button, label: (space), nth: 2, of: 2, selector: 'span.ui-spinner.ui-corner-all.ui-widget > a:nth-child(3)'}
  - click: {role: button, label: (space), nth: 2, of: 2, selector: 'span.ui-spinner.ui-corner-all.ui-widget > a:nth-child(3)'}
  - click: {role: button, label: (space), nth: 2, of: 2, selector: 'span.ui-spinner.ui-corner-all.ui-widget > a:nth-child(3)'}
  - click: {role: button, label: Submit}
