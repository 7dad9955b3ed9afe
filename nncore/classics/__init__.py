"""The five classic systems. Each is a preset on the one engine; here is what their lessons compute."""
