version: 1
task: Buy the ticket with the cheapest cost.
url: http://127.0.0.1/miniwob/buy-ticket.html?seed=1
steps:
  - click: {role: button, label: Book for $390}
