"""Turning a mistaken call of the Python API into a sentence."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, ParamSpec, TypeVar, get_args, get_origin

import numpy as np

from nncore.errors import InputError
from nncore.files import PathLike

LONGEST_PART = 255  # Of a path. No usual file system takes a longer name.

FilePath = Annotated[PathLike, "the path of a file"]
Count = Annotated[int | np.integer, "a whole number"]
Flag = Annotated[bool | np.bool_, "True or False"]

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def checked(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Checks that a call fits the signature, and the type of each argument that is `Annotated` with what it must be.

    Settings and data have no such words, because their own readers say more exactly what is wrong.
    """
    signature = inspect.signature(function)
    wanted = {name: words for name, each in signature.parameters.items() if (words := _words(each.annotation))}

    @wraps(function)
    def checking(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        from typeguard import CollectionCheckStrategy, TypeCheckError, check_type  # Slow to import.

        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise InputError(f"This call does not fit {_usage(function.__name__, signature)}: {error}.") from None
        for name in (name for name in wanted if name in given):
            annotation = signature.parameters[name].annotation
            try:
                check_type(given[name], annotation, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)
            except TypeCheckError:
                problem = f"In {function.__name__}(), {name} is {described(given[name])}"
                raise InputError(f"{problem}, but it must be {wanted[name]}.") from None
        return function(*args, **kwargs)

    return checking


def _words(annotation: Any) -> str | None:
    """Those of `Annotated[kind, words]`, also where None is allowed beside it."""
    return next(
        (get_args(each)[1] for each in (annotation, *get_args(annotation)) if get_origin(each) is Annotated), None
    )


def _usage(name: str, signature: inspect.Signature) -> str:
    """The signature without its types."""
    parameters = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
    return f"{name}{inspect.Signature(parameters)}"


def described(value: object) -> str:
    """A value of the wrong kind, for a sentence."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return repr(value)[:40]
    if inspect.isroutine(value) or inspect.isclass(value):
        return f"the {'class' if inspect.isclass(value) else 'function'} {value.__name__}"
    kind = "array" if isinstance(value, np.ndarray) else type(value).__name__
    return f"{'an' if kind[0].lower() in 'aeio' else 'a'} {kind}"


def check_path(path: PathLike) -> None:
    """An empty path would mean the whole current folder, and the system raises errors of its own for the others."""
    text = os.fspath(path)
    if not text:
        raise InputError("The path is empty; give the name of a file.")
    if "\0" in text or "\n" in text or max(map(len, text.replace("\\", "/").split("/"))) > LONGEST_PART:
        raise InputError(f"{text[:30]!r} is not a path; give the name of a file, not what it holds.")
