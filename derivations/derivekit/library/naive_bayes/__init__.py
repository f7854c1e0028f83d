"""Naive Bayes with two classes and categorical features: estimates and classification."""
