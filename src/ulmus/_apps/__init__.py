"""What people run: jobs open a table and write a result; the others parse, call and show."""
