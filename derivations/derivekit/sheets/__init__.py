"""The shipped sheets, one to a file. The first line of each file's docstring describes it."""
