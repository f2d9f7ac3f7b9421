"""Words for the size of a sample, and for what was counted."""

from glmreport.estimands.sample import cluster_name, is_weighted, trial_count
from glmreport.model import Model
from glmreport.typeset.text import italic


def sample_size(model: Model, count_trials: bool = True) -> str:
    """Such as "N = 300". Where that could be taken for a count of people, it names its unit."""
    trials, name = trial_count(model), cluster_name(model)
    text = f"{trials:,} trials from {model.n:,}" if trials and count_trials else f"{model.n:,}"
    text += " observations" if trials or name else ""
    if name is not None:
        count = model.design.frame[name].nunique()
        text += f" in {count:,} {'groups' if model.fitted.grouping else 'clusters'}"
    return f"{italic('N')} = {text}"


def weighting(model: Model) -> str:
    """The sentence on frequency weights, if the model had any."""
    if not is_weighted(model):
        return ""
    rows = model.design.frame.index.nunique()
    return f"Each of the {rows:,} rows of data was counted as many times as its frequency weight."
