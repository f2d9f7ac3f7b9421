"""The paragraphs on a mediation: the effects, and then what reading them as causes assumes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from glmreport.narrative.stating import Stating
from glmreport.results.estimates import Estimates
from glmreport.results.mediation import Decomposition, Mediation
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import mediation as words
from glmreport.styles.wording.levels import where
from glmreport.styles.wording.methods import treatment
from glmreport.styles.wording.predictors import change, compared, level
from glmreport.styles.wording.values import term
from glmreport.typeset.english import aside, listed, sentences, series
from glmreport.typeset.text import reference

_LONGEST_NAME = 30
_IMAI = reference("[@imai2010]", "(Imai et al., 2010)")


def mediation_paragraphs(result: Mediation, displays: str = "", style: Style = APA) -> list[str]:
    """`displays` refers to the table and the diagram."""
    results = _Results(result, words.printer(result, style).in_prose(), displays)
    return [sentences(*results.sentences()), sentences(*_assumptions(result))]


@dataclass(frozen=True)
class _Results:
    result: Mediation
    printer: Printer
    displays: str
    state: Stating = field(default_factory=Stating)

    def _tested(self, estimates: Estimates) -> str:
        printer = replace(self.printer, sign="")
        return printer.style.with_test(self.state("", printer, estimates), printer.test(estimates))

    def sentences(self) -> Iterator[str]:
        result, model, tested = self.result, self.result.model, self.printer.tested
        supported = self.printer.style.supported
        cause, through = term(model, result.treatment.name), series(words.mediators(result))
        yield (
            f"We split the association of {cause} with {term(model, model.outcome.name)} into a "
            f"natural indirect effect through {through} and a natural direct effect {_IMAI}; "
            f"{words.adjusted_for(result)}{aside(self.displays)}."
        )
        if (test := result.interaction) and not math.isnan(test.p_value):
            allowed = supported(f"{cause} to interact with {through}", tested(test))
            under = words.under(result)
            yield f"The model allowed {allowed}, so the indirect effect is that {under}."
        keys = result.quantity.keys
        # An ordered outcome's categories move together, so its highest stands for them.
        keys = keys[-1:] if len(model.family.equations) == 1 and len(keys) > 2 else keys
        rows = [row for row in result.rows if row.category in keys]
        for key, test in result.joint.items():
            found = "were" if test.p_value < result.method.alpha else "were not"
            if key in keys:
                effects = f"the indirect effects of {cause} on the {words.quantity(result, key)}"
                yield f"Taken together, {effects} {found} {supported('significant', tested(test))}."
        if len({row.pair for row in rows}) > 1:
            yield "The single comparisons are not adjusted for their number."
        yield from (
            self._moderated(rows)
            if result.moderation
            else (s for r in rows for s in self._split(r))
        )
        yield treatment(model)

    def _split(self, row: Decomposition) -> Iterator[str]:
        result, significant = self.result, self.result.method.significant
        direction = "higher" if row.total.estimate > 0 else "lower"
        versus = compared(result.model, result.treatment, *row.pair)
        verdict = (
            f"was {direction}" if significant(row.total) else f"was not significantly {direction}"
        )
        means = " vs. ".join(self.printer.number(own) for own in reversed(row.means))
        yield (
            f"The {words.quantity(result, row.category)} {verdict} {versus} ({means}), a total "
            f"effect of {self._tested(row.total)}."
        )
        yield (
            f"The indirect effect was {self._tested(row.indirect)}, and the direct effect was "
            f"{self._tested(row.direct)}."
        )
        if row.specific:
            each = zip(words.mediators(result), row.specific, strict=True)
            parts = [f"through {name} alone was {self._tested(own)}" for name, own in each]
            yield f"The effect {listed([parts[0], *(f'that {own}' for own in parts[1:])])}."
        if not (significant(row.indirect) and significant(row.total)):
            return
        if 0 < row.share.estimate < 1:
            shares = Printer(self.printer.style, result.method, bounded=True).in_prose()
            yield f"The indirect effect made up {self.state('', shares, row.share)} of the total."
        else:
            yield "The estimates have opposite signs, so no proportion mediated is given."

    def _moderated(self, rows: list[Decomposition]) -> Iterator[str]:
        result, moderation = self.result, self.result.moderation
        assert moderation is not None
        every, name = words.variables(result), moderation.variable.name
        for place, gap in enumerate(moderation.differences):
            own = [row for row in rows if (row.pair, row.category) == (gap.pair, gap.category)]
            if not own:
                continue
            own = [own[0], own[-1]] if moderation.variable.continuous else own
            test = moderation.tests[place] if moderation.tests else None
            varied = (test or gap.indirect).p_value < result.method.alpha
            verdict = "varied" if varied else "did not vary significantly"
            ends = (level(moderation.variable, row.group) for row in (own[-1], own[0]))
            versus = ("at {} vs. {}" if moderation.variable.continuous else "{} minus {}").format(
                *ends
            )
            evidence = self.printer.tested(test) if test else self._tested(gap.indirect)
            finding = (
                f"The indirect effect ({change(result.treatment, *gap.pair)}) on the "
                f"{words.quantity(result, gap.category)} {verdict} with {term(every, name)}"
            )
            if test:
                yield f"{self.printer.style.supported(finding, evidence)}."
            else:
                yield f"{finding}; the difference ({versus}) was {evidence}."
            printer = replace(self.printer, sign="")
            for subject, effect in (("It", "indirect"), ("The direct effect", "direct")):
                stated = (self.state("", printer, getattr(row, effect)) for row in own)
                each = map("{} {}".format, stated, (where(every, {name: r.group}) for r in own))
                yield f"{subject} was {series(each)}."


def _assumptions(result: Mediation) -> Iterator[str]:
    model, through = result.model, words.mediators(result)
    cause, outcome = term(model, result.treatment.name), term(model, model.outcome.name)
    mediator = "the mediators" if through[1:] else through[0]
    # Each is named several times, which a survey's question would not bear.
    cause, mediator, outcome = (
        name if len(name) <= _LONGEST_NAME else role
        for name, role in (
            (cause, "the treatment"),
            (mediator, "the mediator"),
            (outcome, "the outcome"),
        )
    )
    yield (
        f"These effects are causal only if the models are right, {cause} came before {mediator} "
        f"and {mediator} before {outcome}, and no unmeasured variable confounds the relation "
        "between any two of them."
    )
    yield (
        f"In addition, no confounder of {mediator} and {outcome} may itself be affected by {cause}"
        f"{', and no mediator may affect another' if through[1:] else ''}."
    )
    yield (
        "The data cannot confirm these assumptions, and randomization would not secure those that "
        f"concern {mediator} and {outcome}."
    )
    yield from words.cautions(result)
