"""Independent draws from a categorical distribution: likelihood, estimates and posterior."""
