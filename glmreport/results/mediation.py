"""A treatment's effect, split into what passes through its mediators and what does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from glmreport.results.estimates import Estimates, Method
from glmreport.results.model import Result, Summary
from glmreport.results.predictions import Quantity, Setting
from glmreport.results.tests import Test
from glmreport.results.variables import Variable


@dataclass(frozen=True)
class Decomposition:
    """For one pair of treatments, one category of the outcome, and one value of any moderator.

    `specific` has the indirect effect through each of several mediators. `means` are the outcome's
    under each treatment, and `share` is the indirect effect over the total.
    """

    pair: tuple[Any, Any]
    category: Any
    group: Any
    indirect: Estimates
    direct: Estimates
    total: Estimates
    specific: tuple[Estimates, ...]
    share: Estimates
    means: tuple[float, float]


@dataclass(frozen=True)
class Moderation:
    """`differences` are the last group's effects minus the first's.

    Each has a test that the indirect effect is the same in all, if there are over two categories.
    """

    variable: Variable
    places: Mapping[Any, str]
    differences: tuple[Decomposition, ...]
    tests: tuple[Test, ...]


@dataclass(frozen=True, eq=False)
class Mediation(Result):
    """Its `model` is the outcome's. The `rows` run over groups, pairs and categories."""

    method: Method
    quantity: Quantity
    treatment: Variable
    mediators: tuple[Summary, ...]
    rows: tuple[Decomposition, ...]
    moderation: Moderation | None
    fixed: Setting
    #: The test of the treatment's interactions with the mediators, if the model has any.
    interaction: Test | None
    #: Whether the outcome's curve was held flat beyond a mediator's observed range.
    clipped: bool
    #: By category, the test that the indirect effects of several pairs are all 0.
    joint: Mapping[Any, Test] = field(default_factory=dict)

    def variable(self, name: str) -> Variable:
        models = (self.model, *self.mediators)
        return next(own[name] for own in models if name in own.variables)
