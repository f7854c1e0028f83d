"""From terms and assumptions to forms and facts."""
