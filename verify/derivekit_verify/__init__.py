"""Mathematics only: terms, claims, and the verdicts of an exact and a numeric route."""
