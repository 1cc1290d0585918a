"""One flow, run for each row of a table.

sheets → table → values say what each row types. The desk hands rows to workers, here or on a cluster, and writes each
claim to the journal first. The results are the table with the journal beside it.
"""
