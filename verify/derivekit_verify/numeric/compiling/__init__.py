"""Terms turned into functions of their variables."""
