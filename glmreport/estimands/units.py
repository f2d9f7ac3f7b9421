"""The increase to which each variable's coefficients refer."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from glmreport.design.matrix import Factor
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError, unknown
from glmreport.estimands.cache import per_model
from glmreport.estimands.expressions import is_product, spelling
from glmreport.model import Model
from glmreport.results.terms import Part
from glmreport.results.variables import Measure, Unit
from glmreport.styles.wording.values import is_plural
from glmreport.typeset.english import aside
from glmreport.typeset.text import digits, italic

_SD = italic("SD")
_WIDEST_SD = 50  # beyond which an ordinary association has a ratio of 1.00
_NOUNS = (
    "year month week day hour minute second millisecond point dollar euro pound ounce gram "
    "kilogram milligram mile meter metre kilometer kilometre centimeter centimetre millimeter "
    "millimetre liter litre degree calorie acre hectare ton tonne gallon yard shilling cent decade "
    "semester knot watt volt"
)
_SYMBOLS = (
    "kg g mg µg μg ng pg lb oz km cm mm nm ms min ml mL L mmHg mmol µmol μmol nmol mEq IU kcal "
    "bpm °C °F dB Hz kHz mph mpg ppm ppb m kWh kW mA mV kPa psi ha m² km² cm² mm² m³ cm³ mm³ ft"
)
#: What a label may end in, with the words for one and for several.
_KNOWN = (
    {f"{noun}s": (noun, f"{{}} {noun}s") for noun in _NOUNS.split()}
    | {symbol: (symbol, f"{{}} {symbol}") for symbol in _SYMBOLS.split()}
    | dict.fromkeys(["dollars", "USD", "$"], ("dollar", "${}"))
    | dict.fromkeys(["percent", "%"], ("percentage point", "{} percentage points"))
    | {"inches": ("inch", "{} inches"), "feet": ("foot", "{} feet"), "lbs": ("lb", "{} lb")}
    | {"square feet": ("square foot", "{} square feet")}
)
_ENDING = re.compile(
    r"(.+?)(?:,? in (\S+)|, (\S+)| [(\[](?:in )?((?:square )?\S+(?: per \S+)?)[)\]])", re.IGNORECASE
)
_OPENING = re.compile(
    r"(?:number of |daily |weekly |total |(?:birth|calendar|survey|model|entry) (?=year$))?"
    r"(year|month|week|day|hour|minute)"
    r"(?:s\b|$|(?<=year) of )",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Power:
    """`weight` × (variable − `origin`) ** `degree`."""

    name: str
    degree: int = 1
    weight: float = 1
    origin: float = 0


def without_unit(label: str) -> tuple[str, tuple[str, str]]:
    """A label less the unit that it plainly ends in, and the words for one and several of that.

    >>> without_unit("weight (kg)"), without_unit("trust in government")[0]
    (('weight', ('kg', '{} kg')), 'trust in government')
    >>> without_unit("years of schooling")
    ('years of schooling', ('year', '{} years'))
    """
    if found := _ENDING.fullmatch(label):
        rest, unit = filter(None, found.groups())
        if words := _KNOWN.get(unit) or (len(unit) > 3 and _KNOWN.get(unit.lower())):
            return rest, words
        # A rate's unit is that of its numerator, for each of something.
        if (rate := re.fullmatch("(.+?)((?:/| per )[^{}]+)", unit)) and rate[1] in _KNOWN:
            one, several = _KNOWN[rate[1]]
            if rate[1] not in ("%", "percent"):
                return rest, (one + rate[2], several + rate[2])
    found = _OPENING.match(label)
    return label, _KNOWN[found[1].lower() + "s"] if found else ("unit", "{} units")


def measure_of(label: str) -> Measure | None:
    """If the label ends in a unit. Its values are percentages where its differences are points."""
    quantity, (one, several) = without_unit(label)
    if quantity == label:
        return None
    if one == "percentage point":
        quantity, several = f"percentage of {quantity}" if is_plural(quantity) else quantity, "{}%"
    is_word = re.match(r"{} ([a-z]{3,}s|(square )?feet)\b", several)
    return Measure(quantity, f"{{}} {one}" if is_word else several, several)


def worded(size: float, label: str) -> str:
    one, several = without_unit(label)[1]
    one = "additional cent" if one == "cent" else one  # "per cent" would read as a percentage
    amount = f"{Decimal(f'{size:.6g}'):,f}"
    amount += "0" if several[0] == "$" and re.search(r"\.\d$", amount) else ""
    return one if size == 1 else several.format(digits(amount))


@per_model
def powers_of(model: Model) -> dict[Factor, tuple[Power, ...]]:
    """The factors that are products of powers, whose coefficients a change of unit only scales."""
    numeric = (f for f in model.design.factors if f.levels is None and f.width == 1)
    return {factor: own for factor in numeric if (own := _powers(model, factor))}


def _powers(model: Model, factor: Factor) -> tuple[Power, ...]:
    if not factor.rules and (factor.expression.bare or is_product(factor)):
        return tuple(map(Power, factor.variables))
    variable = model.design.variables[factor.variables[0]]
    if len(factor.variables) > 1 or variable.discrete:
        return ()
    ends = [variable.numbers.argmin(), variable.numbers.argmax()]
    rows = np.r_[ends, np.flatnonzero(~variable.values.duplicated())[:200]]
    x, values = variable.numbers[rows], factor.evaluate(model.design.frame.iloc[rows])[:, 0]
    z = (x - variable.mean) / variable.sd
    for degree in range(1, min(4, len(set(x)))):
        first, second, *_ = np.linalg.lstsq(np.vander(z, degree + 1), values, rcond=None)[0]
        shift = second / (degree * first) if first else 0
        if first and np.abs(first * (z + shift) ** degree - values).max() < 1e-6 * np.ptp(values):
            origin = variable.mean - shift * variable.sd
            origin = origin if abs(origin) > 1e-6 * variable.sd else 0
            return (Power(variable.name, degree, first / variable.sd**degree, origin),)
    return ()


def with_units(model: Model, per: Any, columns: Collection[Any]) -> Model:
    """Add the user's units. Those of other `columns` pass, so that models can share a mapping."""
    if per is None:
        return model
    if not isinstance(per, Mapping):
        raise SpecificationError("per maps variables to their units, as in {'weight': 20}.")
    scalable = {power.name for powers in powers_of(model).values() for power in powers}
    for name, size in per.items():
        is_number = isinstance(size, Real) and not isinstance(size, bool)
        if not (0 < float(size) < math.inf if is_number else str(size) == "sd"):
            raise SpecificationError(
                f"per needs a number above 0, or 'sd', for {name!r}, and not {size!r}."
            )
        if name not in model.predictors:
            if name in {rule.name for rule in model.design.rules}:
                model.design.variable(name)  # which says what it follows from
            if name in (*model.design.frame, model.outcome) or name not in columns:
                raise unknown("predictor for per named", name, model.predictors)
        elif model.design.variables[name].categorical:
            raise SpecificationError(
                f"{name!r} is categorical, so its coefficients compare levels. Take it out of per."
            )
        elif name not in scalable:
            raise SpecificationError(
                f"{name!r} enters only through a term such as a log, a spline or a step, so it has "
                f"no coefficient per unit. Take it out of per, and compare two values with "
                f"contrasts(model, {name!r}, [from, to])."
            )
    sizes = {name: size if size == "sd" else float(size) for name, size in per.items()}
    return replace(model, per={**model.per, **sizes})


def part_in(unit: Unit, model: Model, power: Power) -> Part:
    """A power of a variable, as the part of a term that is given in that unit."""
    variable, name = model.design.variables[power.name], model.label(power.name)
    name = name if unit.words == _SD else without_unit(name)[0]
    centered = f"centered at {power.origin:,.6g}".replace("-", "−") if power.origin else ""
    if centered and math.isclose(power.origin, variable.mean, rel_tol=1e-6):
        centered = "centered"
    return Part(
        name + aside(centered, "reversed" if power.weight < 0 else ""),
        variables=frozenset([power.name]),
        unit=unit.words,
        degree=power.degree,
        multiplier=abs(power.weight) * unit.size**power.degree,
    )


@per_model
def units_of(model: Model) -> Mapping[str, Unit]:
    """For each numeric predictor."""
    variables = (model.design.variables[name] for name in model.predictors)
    return {own.name: _unit(model, own) for own in variables if not own.categorical}


def _unit(model: Model, variable: Variable) -> Unit:
    label = model.label(variable.name)
    given: Any = model.per.get(variable.name)
    if given == "sd":
        return Unit(variable.sd, _SD, "given")
    if given:
        return Unit(given, worded(given, label), "given")
    written = [
        (power.degree, float(f"{abs(power.weight) ** (-1 / power.degree):.10g}"), factor)
        for factor, powers in powers_of(model).items()
        for power in powers
        if power.name == variable.name
    ]
    if written:
        _, size, factor = min(written, key=lambda own: own[0])
        if not factor.expression.bare and (
            re.match(r"(scale|standardize)\(", spelling(factor)) or math.isclose(size, variable.sd)
        ):
            return Unit(size, _SD, "formula")
        if size != 1:
            return Unit(size, worded(size, label), "formula")
    size = _readable(model, variable)
    return Unit(size, worded(size, label), "default" if size == 1 else "chosen")


def _readable(model: Model, variable: Variable) -> float:
    """1, or a power of ten where that is the data's whole range or too little of it to notice."""
    width = variable.span[1] - variable.span[0]
    if 0 < width <= 1 and not (variable.two_valued and width == 1):
        return 10.0 ** (math.ceil(math.log10(width) - 1e-9) - 1)
    if 1 < width < 2 and model.family.facts.ratios:  # a ratio per unit would span most of the data
        return 0.1
    # Dollars spent for each dollar earned can be read as they are.
    outcome = float(np.std(model.response.y)) if model.family.link.name == "identity" else 1
    if variable.sd > _WIDEST_SD * max(outcome, 1):
        return 10 ** math.floor(math.log10(variable.sd))
    return 1
