"""Which rows were analyzed: the design, the exclusions and the missing values."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from glmreport.narrative.method.citations import cite
from glmreport.narrative.method.sharing import Results, clauses, model_numbers, sharing, stated
from glmreport.results.model import Summary
from glmreport.styles.style import Style
from glmreport.styles.wording import samples
from glmreport.styles.wording.methods import sample_size
from glmreport.typeset import numbers
from glmreport.typeset.english import sentences


def selection_of(results: Results) -> Iterator[str]:
    each = [own.model.sample for own in results]
    totals = {s.n + (s.excluded or 0) + sum(own.count for own in s.exclusions) for s in each}
    steps = zip(*(sample.exclusions for sample in each), strict=False)
    shared = len(list(takewhile(lambda own: len(set(own)) == len(totals) == 1, steps)))
    yield from stated(results, lambda own: samples.design(own.model.sample))
    yield samples.exclusions(each[0], shared, further=False)
    yield from stated(results, lambda own: samples.exclusions(own.model.sample, shared, True))
    yield from stated(results, lambda own: samples.domain(own.model.sample))


def imputation_of(results: Results, style: Style) -> Iterator[str]:
    """Models of the same rows and imputations share one account of all their variables."""
    each = [own.model.sample for own in results]
    keys = [s.imputation and (s.n, replace(s.imputation, variables=(), incomplete=0)) for s in each]
    groups = [which for key, which in sharing(keys).items() if key]
    accounts = [list(samples.imputation([each[k - 1] for k in which], cite)) for which in groups]
    shared = (
        [text for text in accounts[0] if all(text in own for own in accounts)] if groups else []
    )
    for which, own in zip(groups, accounts, strict=True):
        if text := sentences(*(text for text in own if text not in shared)):
            yield f"In {model_numbers(which)}, {text[0].lower()}{text[1:]}"
    yield from shared
    if shares := [r.method.missing_information or 0 for r in results if r.model.sample.imputation]:
        has_link = any(r.model.family.scale for r in results if r.model.sample.imputation)
        yield samples.pooling(max(shares), has_link, style, cite)


def sizes_of(results: Results) -> str:
    def lost(model: Summary) -> str:
        count = model.sample.excluded or 0
        share = numbers.percent(count / (count + model.sample.n)) if count else ""
        return share and f"{numbers.counted(count, 'observation')} ({share})"

    models = [own.model for own in results]
    imputed = [k for k, model in enumerate(models, 1) if model.sample.imputation]
    why = " with a missing value that was not imputed" if imputed else ""
    counts = sharing((sample_size(m), lost(m), m.sample.excluded is None) for m in models)
    sizes = clauses(
        size
        + (f" in {model_numbers(which)}" if len(counts) > 1 else "")
        + (out and f", after excluding {out}{why}")
        for (size, out, _), which in counts.items()
    )
    if imputed:
        where = f" in {model_numbers(imputed)}" if len(imputed) < len(models) else ""
        return f"We retained incomplete observations by multiple imputation{where} ({sizes})."
    if all(model.sample.excluded == 0 for model in models):
        return f"No observation had a missing value on any variable analyzed ({sizes})."
    if len(counts) > 1:
        return f"Each model used the observations that were complete on its variables: {sizes}."
    size, out, _ = next(iter(counts))
    if not out:
        return f"We analyzed the observations that were complete on these variables ({size})."
    several = len({own.outcome.name for own in models}) > 1
    subject, whose = ("Each model", "its") if several else ("We", "these")
    lacking = f"{out} with a missing value on any of {whose} variables"
    if len(models[0].variables) == 1 == len(models):
        lacking = f"{out} with a missing value on the outcome or the predictor"
    return f"{subject} excluded {lacking}, leaving {size}."
