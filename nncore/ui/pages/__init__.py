"""One module for each page or large part of one, each with a `show()`."""
