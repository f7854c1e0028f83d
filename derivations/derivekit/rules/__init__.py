"""Rules compute the next line and its reason. None is trusted: every line is then checked."""
