"""Digit Lab's Python API. docs/api.md describes it."""

from nncore.data.dataset import Dataset
from nncore.data.sources import load_dataset
from nncore.errors import InputError, WorkerLost
from nncore.gradients.own_numbers import check_numbers
from nncore.gradients.student import check_functions
from nncore.gradients.verdict import verdict
from nncore.models.checking import check_gradient
from nncore.models.evaluation import evaluate
from nncore.models.formats import load_model, save_model
from nncore.models.model import Model
from nncore.models.prediction import Reading, predict
from nncore.models.teaching import Taught, teach
from nncore.recipes.presets import preset
from nncore.recipes.recipe import Recipe
from nncore.training.own_backprop import check_backprop, train_with_backprop
from nncore.training.run import Run, train
from nncore.training.sweep import Sweep, best, sweep

__all__ = [
    "Dataset",
    "InputError",
    "Model",
    "Reading",
    "Recipe",
    "Run",
    "Sweep",
    "Taught",
    "WorkerLost",
    "best",
    "check_backprop",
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
    "train_with_backprop",
    "verdict",
]
