"""Integrals, series and limits, which must show that they converge."""
