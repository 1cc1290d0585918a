openapi: 3.0.3
info: {title: Library, version: "1.0", description: The books of a small lending library.}
servers: [{url: /api}]
paths:
  /books:
    get:
      tags: [books]
      operationId: listBooks
      summary: List the books
      parameters:
        - {name: author, in: query, schema: {type: string}}
      responses:
        "200":
          description: The books
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Book"}}}}
    post:
      tags: [books]
      operationId: addBook
      summary: Add a book
      security: [{key: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewBook"}}}
      responses:
        "201":
          description: The new book
          content: {application/json: {schema: {$ref: "#/components/schemas/Book"}}}
        "401": {description: The key is wrong}
  /books/{id}:
    patch:
      tags: [books]
      operationId: setStatus
      summary: Change a book's status
      security: [{key: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
        - {name: status, in: query, required: true, schema: {$ref: "#/components/schemas/Status"}}
      responses:
        "200":
          description: The book
          content: {application/json: {schema: {$ref: "#/components/schemas/Book"}}}
        "404": {description: There is no such book}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-API-Key}
  schemas:
    Status: {type: string, enum: [available, lent, reserved, lost]}
    NewBook:
      type: object
      required: [title, author]
      properties: {title: {type: string}, author: {type: string}}
    Book:
      allOf:
        - $ref: "#/components/schemas/NewBook"
        - {type: object, properties: {id: {type: integer}, status: {$ref: "#/components/schemas/Status"}}}
