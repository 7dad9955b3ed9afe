"""Parts that pages and lessons are built from."""
