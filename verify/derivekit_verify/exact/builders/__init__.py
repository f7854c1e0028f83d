"""The elementary and special functions, each built in its normal form."""
