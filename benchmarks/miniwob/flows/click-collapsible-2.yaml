version: 1
task: Expand the sections below, to find and click on the link "euismod.".
url: http://127.0.0.1/miniwob/click-collapsible-2.html?seed=1
steps:
  - click: {role: tab, label: 'Section #3', selector: '#ui-id-5'}
    then: {changed: true}
  - click: {label: euismod.}
