"""The writers. Each puts an ``Output`` into a file of its format."""
