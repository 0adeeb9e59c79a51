"""From a path, a pipe or a compressed file to plain bytes, and from those to UTF-8 text."""
