"""Worked derivations, one to a file, written with the public API and ready to cite."""
