"""Maximum likelihood at its simplest: a coin, and what the logarithm does to a product."""
