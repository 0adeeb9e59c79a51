"""What a fit leaves, what is said of it, and how it is stored. No estimator is known here."""
