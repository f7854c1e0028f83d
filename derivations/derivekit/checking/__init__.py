"""Checking files: finding them, reading them, and reporting the verdicts."""
