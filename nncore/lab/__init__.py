"""What visitors own: their workspaces, and the runs and sweeps that go on in them. Nothing here knows of a page."""
