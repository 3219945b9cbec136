"""Which cases there are: dataset files, the rows that they expand to, and the choice among them."""
