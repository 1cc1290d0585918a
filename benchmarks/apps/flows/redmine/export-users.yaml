version: 2
task: Export the login, firstname, lastname and email of the users
url: http://127.0.0.1:39875/users
steps:
  - read_list: users
    columns: {login: Login, firstname: First name, lastname: Last name, email: Email}
    section: Users
