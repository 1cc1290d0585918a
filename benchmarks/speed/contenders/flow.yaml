version: 1
url: http://127.0.0.1/
steps:
- type_text: Username
  text: alice
- type_text: Password
  text: wonderland
- click: Log in
  then: Contact us
- type_text: Full name
  text: Ada Lovelace
- type_text: Email
  text: ada@example.com
- type_text: Phone
  text: "5550100"
- select_option: Country
  options: Norway
- type_text: Message
  text: Please call me back
- click: Subscribe
- click: Send
  then: Thank you
