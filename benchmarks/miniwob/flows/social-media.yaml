version: 1
task: For the user @leo, click on the "Mute" button.
url: http://127.0.0.1/miniwob/social-media.html?seed=1
steps:
  - hover: {label: (more), row: '@leo', kind: span.more}
  - click: {label: (more), row: '@leo', kind: span.more}
    then: {gone: '@leo', changed: true}
  - click: {role: listitem, label: Mute @leo, row: '@leo', kind: li.menu-user}
    then: {gone: '@leo'}
