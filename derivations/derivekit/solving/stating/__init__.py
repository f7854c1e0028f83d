"""From what the user typed to a model: formulas, ranges, data and constants."""
