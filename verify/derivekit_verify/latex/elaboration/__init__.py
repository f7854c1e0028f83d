"""From a syntax tree to a term, given what is declared about its names and how they are used."""
