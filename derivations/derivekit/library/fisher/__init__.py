"""The score, Fisher information, and the Cramér–Rao bound."""
