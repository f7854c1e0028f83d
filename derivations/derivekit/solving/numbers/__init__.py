"""Answers for given data: formulas put to numbers, and numerical search where there is none."""
