"""What to train: the settings, the Recipe that holds one value for each, and the presets."""
