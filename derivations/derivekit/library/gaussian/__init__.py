"""Independent Gaussian observations: the estimates, and a classifier made from them."""
