"""Reading a CSV or xlsx file as the values that each row types.

`sheets` and `workbook` turn a file into rows of cells, with `number_formats` and `date_formats` for what a cell shows.
`table` finds the header and the columns, `non_data_rows` finds totals and notes, and `values` writes each cell in the
way that the site wants it.
"""
