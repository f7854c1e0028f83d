"""The algebra that finds each next line. None of it is trusted: the checker has the last word."""
