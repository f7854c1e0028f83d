"""Looking for the argument that settles a claim."""
