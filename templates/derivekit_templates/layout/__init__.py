"""Number a document and plan its lines, once for all formats. Lengths are in ems of body text."""
