"""Compute once what depends on a model alone, for as long as that model lives."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from glmreport.model import Model

T = TypeVar("T")


def per_model(function: Callable[[Model], T]) -> Callable[[Model], T]:
    found: WeakKeyDictionary[Model, T] = WeakKeyDictionary()

    @wraps(function)
    def cached(model: Model) -> T:
        if model not in found:
            found[model] = function(model)
        return found[model]

    return cached
