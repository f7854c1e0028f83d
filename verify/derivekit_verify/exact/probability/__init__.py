"""Probability brought down to sums and integrals, for the rest of the exact route to prove.

Each way of doing so keeps a true claim's meaning, or makes it more general:

- `marginals`: every conditional is a ratio of marginals, of which nothing more is known.
- `information`: an inequality of entropies is a combination of Shannon's.
- `moments`: expectation is linear, and factors by independence. `joint` writes out named laws.
- `tables`: variables with no law take finitely many values, of any number.
"""
