"""Digit Lab's Python API. docs/api.md describes it."""

from nncore.data.dataset import Dataset
from nncore.data.own import load_dataset
from nncore.errors import InputError
from nncore.experiments.checks import check_gradient
from nncore.experiments.model import Model
from nncore.experiments.model_file import load_model, save_model
from nncore.experiments.presets import preset
from nncore.experiments.reading import Reading, evaluate, predict
from nncore.experiments.recipe import Recipe
from nncore.experiments.run import Run, train
from nncore.experiments.student import check_functions, check_numbers
from nncore.experiments.sweep import best, sweep
from nncore.experiments.teaching import Taught, teach

__all__ = [
    "Dataset",
    "InputError",
    "Model",
    "Reading",
    "Recipe",
    "Run",
    "Taught",
    "best",
    "check_functions",
    "check_gradient",
    "check_numbers",
    "evaluate",
    "load_dataset",
    "load_model",
    "predict",
    "preset",
    "save_model",
    "sweep",
    "teach",
    "train",
]
