"""Training a recipe: batches, when to stop, SciPy's methods, runs, sweeps and advice. It builds on engine/descent."""
