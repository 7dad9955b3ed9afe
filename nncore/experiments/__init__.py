"""Recipes, and what is done with them: training, models, runs, sweeps and the classic systems."""
