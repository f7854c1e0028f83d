"""Claims about random variables, tried as scalar claims about small explicit joint laws."""
