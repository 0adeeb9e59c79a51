"""The readers. Each opens a file of its format as a ``Grid``."""
