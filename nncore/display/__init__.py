"""Pictures, plots and small pieces of HTML, which the app, the hand-in and a notebook share."""

from pathlib import Path

PLOT_STYLE = Path(__file__).with_name("plots.css")
