"""Writing a derivation: calculations, citations, and the record that they leave."""
