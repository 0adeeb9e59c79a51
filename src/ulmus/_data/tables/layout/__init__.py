"""Where the table lies in a text file or a sheet: its header, and the rows that are no data."""
