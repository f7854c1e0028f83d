"""What probability notation means. The routes work out its values, each in its own way."""
