"""One record for each special function and each distribution."""
