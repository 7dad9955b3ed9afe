"""A trained network and what is done with it: predicting, scoring, explaining, checking, teaching and saving."""
