version: 1
task: Find Sayre in the contact book and click on their address.
url: http://127.0.0.1/miniwob/phone-book.html?seed=1
steps:
  - click: {role: link, label: '>'}
    then: {text: Dix, changed: true}
  - click: {role: link, label: '>'}
    then: {text: Avrit, changed: true}
  - click: {role: link, label: '>'}
    then: {changed: true}
  - click: {label: 1063 Castaneda Grove, row: 'Address:'}
