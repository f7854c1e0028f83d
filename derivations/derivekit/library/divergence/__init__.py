"""The Kullback–Leibler divergence, and the evidence lower bound."""
