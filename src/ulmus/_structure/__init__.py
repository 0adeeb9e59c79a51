"""From all rows and a few labels to reference targets."""
