"""`Session` and the executor: one action goes in, and one `Effect` comes out."""
