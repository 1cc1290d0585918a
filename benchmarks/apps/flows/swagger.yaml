version: 1
task: Authorize with the key {{PASSWORD}}. Add the book {{title}} by {{author}}, set its status to {{status}}, and list that author's books
url: http://127.0.0.1:42375
variables:
  title: Frankenstein
  author: Mary Shelley
  status: lent
secrets:
  PASSWORD: {origins: 'http://127.0.0.1:42375'}
steps:
  - click: {role: button, label: Authorize}
    then: {text: Available authorizations, changed: true}
  - type_text: {role: textbox, label: Value}
    text: '{{PASSWORD}}'
  - click: {role: button, label: Apply credentials}
    then: {text: Authorized, changed: true}
  - click: {role: button, label: Close}
    then: {gone: Close, changed: true}
  - click: {role: button, label: POST, selector: '#operations-books-addBook button.opblock-summary-control'}
    then: {url: /#/books/addBook, text: Request body}
  - click: {role: button, label: Try it out}
    then: {gone: Try it out, changed: true}
  - type_text: {role: textbox, label: '', section: Edit Value}
    text: '{"title": "{{title}}", "author": "{{author}}"}'
  - click: {role: button, label: Execute}
    then: {changed: true}
  - click: {role: button, label: PATCH, selector: '#operations-books-setStatus button.opblock-summary-control'}
    then: {url: /#/books/setStatus}
  - click: {role: button, label: Try it out}
    then: {gone: Try it out, changed: true}
  - read: id
    text: 'Download { "id": {{id}},'
  - type_text: {role: textbox, label: id}
    text: '{{id}}'
  - select_option: {role: combobox, label: Description, selector: td.parameters-col_description select}
    options: '{{status}}'
  - click: {role: button, label: Execute, row: PATCH}
    then: {changed: true}
  - click: {role: button, label: GET, selector: '#operations-books-listBooks button.opblock-summary-control'}
    then: {url: /#/books/listBooks, text: author string (query)}
  - click: {role: button, label: Try it out}
    then: {gone: Try it out, changed: true}
  - type_text: {role: textbox, label: author}
    text: '{{author}}'
  - click: {role: button, label: Execute, row: List the books}
    then: {text: curl -X 'GET' \, changed: true}
