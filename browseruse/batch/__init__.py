"""Running one flow for each row of a table.

`spreadsheet` reads what each row types, and `matching` finds those rows in the `journal`. The `row_queue` hands rows to
workers, here or on a cluster, and writes each to the journal first. `results` and `report` show what became of them.
"""
