"""What is known at a place in a formula: signs, integrality, and where forms have values."""
