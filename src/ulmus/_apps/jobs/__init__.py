"""From files to files: opening a table with its answers, fitting, and writing the result."""
