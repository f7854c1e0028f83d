"""Formulas: measured and broken as LaTeX, then read by pandoc for MathML, Typst and speech."""
