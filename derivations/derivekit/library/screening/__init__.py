"""A test for a rare condition: Bayes’ rule for events."""
