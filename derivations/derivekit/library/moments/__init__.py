"""Means and variances of variables whose law is not known."""
