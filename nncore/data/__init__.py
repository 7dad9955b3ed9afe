"""Data sets: the bundled ones, augmentation, and readers for users' files."""
