version: 1
task: Expand the section below and click submit.
url: http://127.0.0.1/miniwob/click-collapsible.html?seed=1
steps:
  - click: {role: tab, label: 'Section #9', selector: h3.ui-accordion-header.ui-corner-top.ui-accordion-header-collapsed}
    then: {text: 'Dis urna proin placerat neque, lectus turpis. Eget lectus justo aliquet volutpat. Viverra sociis', changed: true}
  - click: {role: button, label: Submit}
    then: {changed: true}
