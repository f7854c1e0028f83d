"""A two-word unigram model with a Beta prior, given by its concentration and mean."""
