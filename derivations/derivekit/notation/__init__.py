"""What a line is written with: variables, terms and abbreviations. Rules use these too."""
