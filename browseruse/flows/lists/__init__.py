"""Reading a list: finding it from one example, going through its pages, and knowing that it has ended."""
