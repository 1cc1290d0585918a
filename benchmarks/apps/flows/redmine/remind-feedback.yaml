version: 2
task: Add the note {{note}} to each issue of the project {{project}} whose status is Feedback
url: http://127.0.0.1:39283/projects
variables:
  project: Website
  note: Any news?
steps:
  - click: {role: link, label: '{{project}}'}
    then: {url: /projects/*}
  - click: {role: link, label: Issues, section: '{{project}}'}
    then: {url: /projects/*/issues}
  - read_list: issues
    columns: {id: '#', status: Status}
    section: Issues
    next: {role: link, label: Next »}
  - for_each: issues
    where: {status: Feedback}
    steps:
      - click: {role: link, label: '{{issues.id}}'}
        then: {url: /issues/*}
      - click: {role: link, label: Edit, selector: '#content > div:nth-child(1) > a:nth-child(1)'}
        then: {changed: true}
      - type_text: {role: textbox, label: '', name: 'issue[notes]'}
        text: '{{note}}'
      - click: {role: button, label: Submit}
        then: {text: Updated by, sends: '{{note}}'}
