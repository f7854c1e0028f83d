"""The programs that turn source into a PDF."""
