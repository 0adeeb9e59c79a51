"""From the structure and a few labels to reference targets for all rows."""
