"""Words for the values of variables, and for the groups that they define."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from glmreport.results.model import Summary
from glmreport.results.predictions import OnGrid
from glmreport.results.variables import Variable
from glmreport.typeset.english import aside, series
from glmreport.typeset.numbers import whole
from glmreport.typeset.text import italic

SD = italic("SD")
PLACES = {
    "-sd": f"−1 {SD}",
    "mean": italic("M"),
    "+sd": f"+1 {SD}",
    "p5": "5th percentile",
    "p95": "95th percentile",
    "p16": "16th percentile",
    "median": italic("Mdn"),
    "p84": "84th percentile",
    "shared min": "bottom of the shared range",
    "shared max": "top of the shared range",
    "min": "minimum",
    "max": "maximum",
}


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# No rule tells a noun from another word. So each pattern holds only words that are sure to fit its
# phrase, and any other label gets a plainer phrase that is always grammatical.
_PEOPLE = _any_case(
    r"(?!(no|not|has|have|had|with|without|any|one|two|three) |\d)(.* )?((wo)?men|people|children|"
    r"(fe)?males|boys|girls|adults|controls|cases|"
    r"[a-z-]{3,}(ers|ents|ants|ists|crats|cans|ians|ates|ees|ors))"
    r"( (in|with|without|who|from|on|aged|under|over) .+)?"
)
_PLURAL = re.compile(r"(?!(no|not|has|with|without|any) )([A-Za-z-]+ [a-z]{2,}|[a-z]{4,})[^sui]s")
# Words that say nothing without their variable's name.
_RELATIVE = _any_case(
    r"[^a-z].*|.{1,2}|.*_.*|.*\b(yes|no|not|true|false|none|other|low|lower|medium|mid|middle|moderate|"
    r"high|higher|some|never|rarely|sometimes|often|always|poor|fair|good|excellent|agree|disagree|"
    r"present|absent|small|large|more|less|or|has|have|had|with|without)\b.*"
)
_PHRASE = _any_case(r"(^| )(in|out|of|at|on|to|by|a|an|the) |[,;:]")
_HUMAN = _any_case(
    r"(wo)?m[ae]n|boys?|girls?|mothers|fathers|(non-?)?smok(ers?|ing)|gender|marital status|"
    r"married|(un)?employed|occupation|.*\b(you|your|respondent|participant)\b.*|I .*"
)
_ROLE = _any_case("smoker|drinker|parent|veteran|student|member|voter|immigrant|homeowner|user")
_STATE = _any_case(
    "(un)?(married|employed|insured|treated|exposed|vaccinated)|divorced|widowed|retired|pregnant|"
    "single|separated|cohabiting|obese|overweight|hospitalized|(fe)?male|urban|rural|foreign"
)
_STATUSES = {"married": "marital status", "employed": "employment", "male": "sex", "female": "sex"}
_POSSESSION = _any_case(
    r"an? .*|(?!(no|not|non|never|any|with|without|[a-z]+ing) )([a-z0-9'’-]+ ){0,2}(?<!ed )"
    r"(smoking|diabetes|hypertension|asthma|cancer|depression|anxiety|obesity|dementia|pain|"
    r"disease|disorder|syndrome|insurance|children|treatment|therapy|training|experience|"
    r"surgery|problems|symptoms|[a-z]+(itis|emia))"
)
_NOUN = _any_case(
    r"(?!(no|not|non|never|any|with|without|in|on|at|[a-z]+ing) )[a-z -]+"
    r"(ance|ence|ship|ment|[st]ion|ity|ness|ism|cy|hood|ure|use|ing|status)"
)
_NUMBERED = _any_case("year|wave|week|month|session|grade|stage|class|group|condition|cohort|phase")
_KIND = _any_case(
    r"\b(topic|condition|category|region|season|phase|diet|block|sector|method|session|wave)$"
)
_DEGREE = _any_case("(very )?(low|high)|medium|moderate")
_GROUPING = _any_case(
    r"((?:(?!(?:of|per|in|by|the) )[a-z]+ )?(?:person|participant|subject|patient|student|"
    r"respondent|child|individual|teacher|therapist|physician|doctor|worker|employee|mother|rater|"
    r"couple|dyad|family|household|team|firm|company|organization|department|school|class|classroom|"
    r"university|clinic|hospital|ward|practice|site|cent(?:er|re)|lab|laboratory|village|city|"
    r"neighbou?rhood|community|district|county|state|province|region|country|item|study|cohort|year|"
    r"batch|block|plot|farm|herd|litter|nest|animal|rat|pig|plant|tree|store|population|town|"
    r"cow|bird|dog|horse|variety|device|machine|colony|cage|pen|commune|course|trial|session|word|speaker|player|judge|nurse|brood|location|replicate|tank))"
)
# Clusters that are, or may be, single individuals. Their rows are occasions, which form no group.
_REPEATED = _any_case(
    "group|cluster|participant|subject|patient|student|respondent|child|individual|worker|employee|"
    "mother|speaker|player|animal|rat|pig|cow|bird|dog|horse|plant|tree"
)
_CLAUSE = _any_case(r"(has|have|had|is|are|was|were|do|does|did|ever|how|what|which|whether) ")
# A file's labels open with a capital, which these words have for no other reason.
_COMMON = re.compile(
    r"(Age|Sex|Gender|Race|Income|Education|Number|Years|Total|Marital|Household|Family|Body|Weight|"
    r"Height|Level|Time|Treatment|Smoking|Employment|Respondent|Highest|Hours|Self)\b[^A-Z]*"
)
#: What needs "the" before it.
AMOUNT = re.compile(
    "(number|price|cost|length|size|share|amount|duration|type|level|proportion|percentage|age|"
    "view|choice|rating|perception|year|date|time) of "
)
_SEVERAL = _any_case(r"responses to .*|([a-z]+ )?(years|months|weeks|days|hours|minutes)( .*)?")
_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_ANSWERS |= {"present": True, "absent": False}


def placed(result: OnGrid, name: str, value: Any) -> str:
    """A grid's value, with its place in the distribution if it has one."""
    return result.model[name].level(value) + aside(PLACES.get(result.grid.values[name][value], ""))


def condition(model: Summary, setting: Mapping[str, Any]) -> str:
    return series(f"{titled(model, n)} = {model[n].quoted(value)}" for n, value in setting.items())


def is_item(label: str) -> bool:
    """Whether a label is a survey's question or statement."""
    return "?" in label or label.startswith(("I ", "I'", "I’"))


def as_noun(label: str) -> str:
    """A survey's question can stand in a sentence only in quotation marks."""
    return f"“{label}”" if is_item(label) else label


def _named(variable: Variable) -> str:
    """A label as a noun, which a question or a clause is only in quotation marks."""
    label = variable.label
    if is_item(label) or _CLAUSE.match(label):
        return f"“{label}”"
    return label[0].lower() + label[1:] if variable.labelled and _COMMON.fullmatch(label) else label


def term(model: Summary, name: str, unit: bool = True) -> str:
    """A variable as it stands in a sentence: "age", or "responses to “How often …?”".

    Its `unit` is left out where the values will have it.
    """
    own = model[name]
    words = _named(own if unit or not own.measure else replace(own, label=own.measure.quantity))
    if is_item(words.strip("“")):
        return f"responses to {words}"
    levels = model[name].levels if name != model.outcome.name else ()
    if levels and _is_yes(model[name], levels[0]) is not None:
        if re.match("an? ", words):
            return f"the presence of {words}"
        if _STATE.fullmatch(words) or _ROLE.fullmatch(words):
            return _STATUSES.get(words.lower(), f"{words.lower()} status")
    return f"the {words}" if AMOUNT.match(words) else words


def term_was(model: Summary, name: str, unit: bool = True) -> str:
    """Such as "age was" or "years of schooling were"."""
    words = term(model, name, unit)
    return f"{words} {'were' if model[name].labelled and _SEVERAL.fullmatch(words) else 'was'}"


def titled(model: Summary, name: str) -> str:
    """A variable in a title or a note: by its label, where that can stand as a noun."""
    words, label = term(model, name), model.label(name)
    return label if words.casefold().removeprefix("the ").strip("“”") == label.casefold() else words


def _rows(model: Summary) -> str:
    """What the rows are. They may be cars or occasions unless the words show them to be people."""
    if model.sample.clusters or model.sample.trials:
        return "observations"
    variables = (model.outcome, *model.variables.values())
    texts = (text for own in variables for text in (own.label, *_words(own)))
    return "participants" if any(map(_HUMAN.fullmatch, texts)) else "observations"


def _words(variable: Variable) -> list[str]:
    return [variable.worded(each) or "" for each in variable.levels] or [""]


def _is_yes(variable: Variable, value: Any) -> bool | None:
    """Whether a value says yes, if its variable only says yes or no."""
    answers = [_ANSWERS.get(variable.level(each).casefold()) for each in variable.levels]
    return _ANSWERS.get(variable.level(value).casefold()) if {*answers} == {True, False} else None


def _is_repeated(model: Summary) -> bool:
    return bool(model.sample.clusters and _REPEATED.fullmatch(group_noun(model)))


def level_noun(model: Summary, name: str) -> str:
    """What follows a level's name. Levels that one person passes through are no groups."""
    if found := _KIND.search(model.label(name)):
        return found[1].lower()
    return "condition" if _is_repeated(model) and model[name].within else "group"


def _own_noun(model: Summary, name: str, value: Any) -> str:
    """The noun that a level gives its rows without the variable's name, if it gives one."""
    variable, rows = model[name], _rows(model)
    words, own, label = _words(variable), variable.worded(value), variable.label.casefold()
    if (yes := _is_yes(variable, value)) is not None:
        return f"{'' if yes else 'non'}{label}s" if _ROLE.fullmatch(label) else ""
    others = (other for other in (model.outcome, *model.variables.values()) if other.name != name)
    if not own or not all(words) or any(own in _words(other) for other in others):
        return ""
    if label in ("sex", "gender") and {each.casefold() for each in words} == {"m", "f"}:
        own, words = "male" if own.casefold() == "m" else "female", ["male", "female"]
    if {each.casefold() for each in words} == {"male", "female"}:
        return f"{own.lower()} {rows}" if rows == "participants" else f"{own.lower()}s"
    if rows == "participants" and all(map(_STATE.fullmatch, words)):
        return f"{own.lower()} {rows}"
    if all(_PEOPLE.fullmatch(each) or _PLURAL.fullmatch(each) for each in words):
        return own
    if is_item(variable.label) or any(_RELATIVE.fullmatch(each) for each in words):
        return ""
    if re.fullmatch(r"(?i)(group|arm|condition|cohort) \w+", own):
        return f"{rows} in {own}"
    noun = level_noun(model, name)
    if any(map(_PHRASE.search, words)):
        return f"the “{own}” {noun}"
    return f"the {own}" if own.casefold().endswith(("group", noun)) else f"the {own} {noun}"


def _shown(variable: Variable, value: Any) -> str:
    if isinstance(value, bool) and not variable.worded(value):
        return ("“yes”" if value else "“no”") if is_item(variable.label) else str(value).lower()
    return variable.quoted(value)


def _having(variable: Variable, value: Any, rows: str, again: bool = False) -> str:
    """What follows a plural noun to pick out the rows with a value.

    Said `again`, right after another of its values, it need not name the variable.
    """
    name, shown, yes = _named(variable), _shown(variable, value), _is_yes(variable, value)
    people = rows == "participants"
    if variable.continuous:
        return f"with {name} at {shown}"
    if is_item(variable.label):
        return f"{'who answered' if people else 'with the answer'} {shown}" + (
            "" if again else f" to {name}"
        )
    if yes is not None:
        if _STATE.fullmatch(name):
            verb = "who were" if people else "that was" if rows == "the group" else "that were"
            state = name.lower() if yes else "not" if again else f"not {name.lower()}"
            return f"{verb} {state}"
        if name == "smoking" and people:
            return "who smoked" if yes else "who did not" if again else "who did not smoke"
        is_present = variable.level(value).casefold() in ("present", "absent")
        if (
            is_present
            or _POSSESSION.fullmatch(name)
            or (variable.labelled and _NOUN.fullmatch(name))
        ):
            return f"with {name}" if yes else "without" if again else f"without {name}"
        name = f"“{name}”" if " " in name and name[0] != "“" else name
        if isinstance(value, bool) and not variable.worded(value):
            return f"for {'whom' if people else 'which'} {'it' if again else name} was {shown}"
        return f"coded {shown}" if again else f"coded {shown} on {name}"
    if _NUMBERED.fullmatch(name) and re.fullmatch(
        r"\d+|[A-Z]|[IV]+", level := variable.level(value)
    ):
        return f"in {level}" if len(level) == 4 and level.isdigit() else f"in {name} {level}"
    if variable.labelled and name[0] != "“" and all(map(_DEGREE.fullmatch, _words(variable))):
        return f"with {variable.level(value).lower()} {name}"
    if not variable.labelled:
        return f"for {'whom' if people else 'which'} {'it' if again else name} was {shown}"
    return f"whose {name} {'were' if _SEVERAL.fullmatch(name) else 'was'} {shown}"


def who(model: Summary, setting: Mapping[str, Any], again: bool = False) -> str:
    """The rows that have some values: "men", "the placebo group" or "smokers with asthma".

    `again` is for the second of a pair, as in "participants with asthma and those without".
    """
    rows = _rows(model)
    nouns = {name: _own_noun(model, name, value) for name, value in setting.items()}
    if not any(nouns.values()) and rows != "participants" and not _is_repeated(model):
        rows = "the group"
    groups = [noun for noun in nouns.values() if noun.startswith("the ")]
    if len(groups) == 1 == len(setting):
        return groups[0]
    head = next((name for name, noun in nouns.items() if noun and noun not in groups), "")
    clauses = [
        _having(model[name], value, rows, again and len(setting) == 1)
        for name, value in setting.items()
        if name != head and nouns[name] not in groups
    ]
    within = f"in {series(groups)}" if groups else ""
    rows = "those" if again and rows != "the group" else rows
    return " ".join(filter(None, [nouns.get(head, rows), within, " and ".join(clauses)]))


def where(
    model: Summary, setting: Mapping[str, Any], groups: bool = True, again: bool = False
) -> str:
    """Such as "among men", or "when dose was 2" for a level that names no one.

    Without `groups`, nothing is called one, since the sentence has other groups already.
    """

    def is_bare(name: str, value: Any) -> bool:
        if noun := _own_noun(model, name, value):
            return noun.startswith("the ") and not groups
        plain = _having(model[name], value, _rows(model)).startswith(("whose ", "coded ", "for "))
        return plain or model[name].level(value) in ("present", "absent")

    bare = {name: value for name, value in setting.items() if is_bare(name, value)}
    clauses = []
    if named := {name: value for name, value in setting.items() if name not in bare}:
        group = who(model, named, again)
        joint = "in" if group.startswith("the ") else "among"
        clauses.append(f"{joint} {group.removeprefix('the group in ')}")
    if bare:
        is_short = again and len(setting) == 1 and term_was(model, min(bare)).endswith("was")
        each = (
            f"{'it was' if is_short else term_was(model, name)} {_shown(model[name], value)}"
            for name, value in bare.items()
        )
        clauses.append(f"when {series(each)}")
    return " ".join(clauses)


def noun_in(label: str) -> str:
    """The noun in the label of a grouping variable, where there is sure to be one."""
    words = re.sub(r"(?i)[ _.]?(id|identifier|code|number|name)$", "", label).replace("_", " ")
    if found := _GROUPING.fullmatch(words):
        noun = found[1].lower()
        return "participant" if noun == "person" else noun
    return next((one for one in _singulars(words.lower()) if _GROUPING.fullmatch(one)), "")


def group_noun(model: Summary) -> str:
    """What one cluster is. A group of several factors is a unit of each, and has no other name."""
    label = model.sample.clusters.label if model.sample.clusters else ""
    noun = "" if model.random and model.random.several_factors else noun_in(label)
    return noun or ("group" if model.random or not label else "cluster")


def plural(noun: str) -> str:
    words = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "ch")) else "s")
    return words.replace("childs", "children")


def _singulars(word: str) -> list[str]:
    return [word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)]


def groups_counted(model: Summary) -> str:
    """Such as "70 participants" or "12 counties"."""
    assert model.sample.clusters is not None
    noun = noun_in(model.sample.clusters.label) or group_noun(model)  # of the first factor
    return f"{whole(model.sample.clusters.count)} {plural(noun)}"


def grouping(model: Summary) -> str:
    """The count of clusters, with their variable where its label gave no noun."""
    assert model.sample.clusters is not None
    label = model.sample.clusters.label
    is_named = group_noun(model) not in ("group", "cluster") or label.lower() in (
        "group",
        "cluster",
    )
    return groups_counted(model) + aside("" if is_named else label)
