"""Numbers that carry their error, singly and in arrays, and the functions of them."""
