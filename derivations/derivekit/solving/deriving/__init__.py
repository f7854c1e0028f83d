"""The derivations, written with the same `Writer` that authors use."""
