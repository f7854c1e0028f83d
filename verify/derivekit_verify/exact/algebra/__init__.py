"""Normal forms and their arithmetic."""
