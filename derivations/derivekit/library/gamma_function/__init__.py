"""The Gamma and Beta functions, from their integrals."""
