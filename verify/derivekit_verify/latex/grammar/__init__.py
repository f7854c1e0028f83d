"""From tokens to a syntax tree. Nothing here knows what any letter means."""
