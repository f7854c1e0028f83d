"""Write a laid-out page as the source of each format, through its Jinja template."""
