"""The one HTML file that a student hands in. It has no script and loads nothing."""
