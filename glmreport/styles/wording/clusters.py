"""What a model's clusters are called."""

import re

from glmreport.results.model import Summary
from glmreport.styles.wording.values import any_case
from glmreport.typeset.english import aside
from glmreport.typeset.numbers import whole

_GROUPING = any_case(
    r"((?:(?!(?:of|per|in|by|the) )[a-z]+ )?(?:person|participant|subject|patient|student|"
    r"respondent|child|individual|teacher|therapist|physician|doctor|worker|employee|mother|rater|"
    r"couple|dyad|family|household|team|firm|company|organization|department|school|class|classroom|"
    r"university|clinic|hospital|ward|practice|site|cent(?:er|re)|lab|laboratory|village|city|"
    r"neighbou?rhood|community|district|county|state|province|region|country|item|study|cohort|year|"
    r"batch|block|plot|farm|herd|litter|nest|animal|rat|pig|plant|tree|store|population|town|"
    r"cow|bird|dog|horse|variety|device|machine|colony|cage|pen|commune|course|trial|session|word|speaker|player|judge|nurse|brood|location|replicate|tank))"
)
_PHRASE = re.compile(
    r"(?!.*\b(of|per|in|by|the|id|unique|identification)\b)"
    r"[A-Za-z]([a-z-]+ ){0,2}[a-z]*[a-z](?<![^s]s)"
)
_IRREGULAR = {
    "child": "children",
    "man": "men",
    "woman": "women",
    "mouse": "mice",
    "calf": "calves",
}
_IRREGULAR |= {
    "stratum": "strata",
    "tooth": "teeth",
    "leaf": "leaves",
    "fish": "fish",
    "sheep": "sheep",
}
_PERSON = any_case(
    "participant|patient|student|respondent|child|individual|worker|employee|mother|speaker|player"
)
_SINGLE = any_case(f"{_PERSON.pattern}|subject|animal|rat|pig|cow|bird|dog|horse|plant|tree")


def noun_in(label: str, labelled: bool = False) -> str:
    """The noun in a grouping's label: a familiar one, or a short phrase that a person wrote."""
    words = re.sub(r"(?i)[ _.]?(id|identifier|code|number|name)$", "", label).replace("_", " ")
    if found := _GROUPING.fullmatch(words):
        noun = found[1].lower()
        return "participant" if noun == "person" else noun
    written = words.lower() if labelled and _PHRASE.fullmatch(words) else ""
    return next((one for one in _singulars(words.lower()) if _GROUPING.fullmatch(one)), written)


def is_repeated(model: Summary) -> bool:
    """Whether the clusters are, or may be, individuals, whose rows are occasions and no group."""
    noun = group_noun(model)
    return bool(model.sample.clusters and (_SINGLE.fullmatch(noun) or not noun_in(noun)))


def are_people(model: Summary) -> bool:
    return bool(model.sample.clusters and _PERSON.fullmatch(group_noun(model)))


def group_noun(model: Summary) -> str:
    """What one cluster is. A group of several factors is a unit of each, and has no other name."""
    if (own := model.sample.clusters) is None:
        return "group"
    noun = "" if model.random and model.random.several_factors else noun_in(own.label, own.labelled)
    return noun or ("group" if model.random else "cluster")


def plural(noun: str) -> str:
    if (last := noun.rpartition(" ")[2]) in _IRREGULAR:
        return noun.removesuffix(last) + _IRREGULAR[last]
    ending = "es" if noun.endswith(("s", "x", "ch", "sh")) else "s"
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ending


def _singulars(word: str) -> list[str]:
    return [word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)]


def groups_counted(model: Summary) -> str:
    """Such as "70 participants" or "12 counties"."""
    own = model.sample.clusters
    assert own is not None
    noun = noun_in(own.label, own.labelled) or group_noun(model)  # of the first factor
    return f"{whole(own.count)} {plural(noun)}"


def grouping(model: Summary) -> str:
    """The count of clusters, with their variable where its label gave no noun."""
    assert model.sample.clusters is not None
    label = model.sample.clusters.label
    is_named = group_noun(model) not in ("group", "cluster") or label.lower() in (
        "group",
        "cluster",
    )
    return groups_counted(model) + aside("" if is_named else label)
