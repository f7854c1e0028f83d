"""Whether a claim holds at a point, and which points it is tried at."""
