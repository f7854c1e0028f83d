"""The EM algorithm for a mixture of Bernoulli vectors."""
