"""Writing a derivation: variables, terms, calculations, and the record that they leave."""
