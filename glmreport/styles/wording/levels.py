"""Words for the rows that have a level: "men", "the placebo group", "in 1998"."""

import re
from collections.abc import Mapping
from typing import Any

from glmreport.results.model import Summary
from glmreport.results.variables import Variable
from glmreport.styles.wording.clusters import are_people, group_noun, is_repeated, plural
from glmreport.styles.wording.values import (
    ROLE,
    STATE,
    any_case,
    is_item,
    is_plural,
    is_yes,
    named,
    term_was,
)
from glmreport.typeset.english import series

# No rule tells a noun from another word. So each pattern holds only words that are sure to fit its
# phrase, and any other label gets a plainer phrase that is always grammatical.
_PEOPLE = any_case(
    r"(?!(no|not|has|have|had|with|without|any|one|two|three) |\d)(.* )?((wo)?men|people|children|"
    r"(fe)?males|sons|boys|girls|adults|controls|cases|"
    r"[a-z-]{3,}(ers|ents|ants|ists|crats|cans|ians|ates|ees|ors))"
    r"( (in|with|without|who|from|on|aged|under|over) .+)?"
)
_PLURAL = re.compile(
    r"(?!(no|not|has|with|without|any) )"
    r"([A-Za-z'’-]+ ((?![a-z]{1,4} )[A-Za-z-]+ )?[a-z]{2,}|[a-z]{4,})[^sui]s"
)
# Words that say nothing without their variable's name.
_RELATIVE = any_case(
    r"[^a-z].*|the .*|.{1,2}|.*_.*|(?!(low|high)-[a-z]{3}).*\b(yes|no|not|true|false|none|other|"
    r"low|lower|medium|mid|middle|moderate|high|higher|some|never|rarely|sometimes|often|always|"
    r"poor|fair|good|excellent|agree|disagree|abroad|elsewhere|positive|negative|present|absent|"
    r"small|large|near|far|more|less|or|has|have|had|with|without)\b.*"
)
_OPENER = any_case("(in|out|at|on|no) ")
_PHRASE = re.compile(r"(?i:(^| )(in|out|of|at|on|to|by|a|an|the|no) )|[,;:]|^[A-Z][a-z]+ [a-z]")
_HUMAN = any_case(
    r"(wo)?m[ae]n|boys?|girls?|mothers|fathers|(non-?)?smok(ers?|ing)|gender|marital status|"
    r"married|(un)?employed|occupation|.*\b(you|your|respondent|participant)\b.*|I .*"
)
_POSSESSION = any_case(
    r"an? .*|(?!(no|not|non|never|any|with|without|[a-z]+ing) )([a-z0-9'’-]+ ){0,2}(?<!ed )"
    r"(smoking|diabetes|hypertension|asthma|cancer|depression|anxiety|obesity|dementia|pain|"
    r"disease|disorder|syndrome|insurance|children|treatment|therapy|training|experience|"
    r"surgery|problems|symptoms|coverage|access|support|damage|[a-z]+(itis|emia))"
    r"( (by|to|from|in|for) .+)?"
)
_NOUN = any_case(
    r"(?!(no|not|non|never|any|with|without|in|on|at|[a-z]+ing) )[a-z -]+"
    r"(ance|ence|ship|ment|[st]ion|ity|ness|ism|cy|hood|ure|use|ing|status)"
)
# What any row has, so that a 0 and a 1 on it are two kinds, and not its absence and presence.
_DIMENSION = any_case(
    r"(.* )?(status|ethnicity|nationality|identity|city|community|university|condition|location|"
    r"position|version|session|section|direction|orientation|affiliation|education|occupation|"
    r"residence|preference|department|environment|assignment|allocation|setting|timing|procedure|"
    r"severity|quality|density|intensity|difficulty|frequency|temperature|handedness|house)"
)
_THINGS = ("observations", "the group")
_TIMES = {
    "on {}s": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday weekday weekend",
    "in {}": "January February March April May June July August September October "
    "November December",
}
_PERIOD = any_case("(before|during|after) .+")
_PLACE = any_case("continent|country|province|county|city")
_PROPER = re.compile(r"(?!Other|Rest|Unknown)[A-Z][A-Za-z]+( [A-Z][a-z]+)*")
_WITH_ARTICLE = re.compile(
    "US|USA|UK|United .*|.* Republic|.* Islands|Americas|Netherlands|Philippines|Bahamas|Gambia"
)
_NUMBERED = any_case("year|wave|week|month|session|grade|stage|class|group|condition|cohort|phase")
_KIND = any_case(
    r"\b(topic|condition|category|region|season|phase|diet|block|sector|method|session|wave|"
    r"sample|variety|strain|breed|site|brand|version|regimen|list|task)$"
)
_SORT = any_case(
    r"(cause|reason|source|mode|kind|time) (of|for) .+|.*\b(cause|reason|size|thickness)"
)
_DEGREE = any_case("(very )?(low|high)|medium|moderate")


def _rows(model: Summary, *names: str) -> str:
    """What the rows are. They may be cars or occasions unless the words show them to be people.

    Repeated rows are their people's, if each of those has one value of the variables `names`.
    """
    if (
        names
        and are_people(model)
        and not any(model[n].within or model[n].continuous for n in names)
    ):
        return plural(group_noun(model))
    if model.sample.clusters or model.sample.trials:
        return "observations"
    variables = (model.outcome, *model.variables.values())
    texts = (text for own in variables for text in (own.label, *_words(own)))
    return "participants" if any(map(_HUMAN.fullmatch, texts)) else "observations"


def _words(variable: Variable) -> list[str]:
    return [variable.worded(each) or "" for each in variable.levels] or [""]


def level_noun(model: Summary, name: str) -> str:
    """What follows a level's name. Levels that one person passes through are no groups."""
    if found := _KIND.search(model.label(name)):
        return found[1].lower()
    if _SORT.fullmatch(model.label(name)):
        return "category"
    return "condition" if is_repeated(model) and model[name].within else "group"


def is_shared(model: Summary, name: str, value: Any) -> bool:
    """Whether a level's words are also another variable's, and so say nothing alone."""
    others = [w for own in model.variables.values() if own.name != name for w in _words(own)]
    own = model[name].worded(value) if is_yes(model[name], value) is None else None
    return bool(own) and own in (*others, *map(model.outcome.worded, model.categories))


def implied_words(variable: Variable) -> dict[Any, str]:
    """For codes whose meaning is sure, so that tables and text name them alike."""
    name, levels = named(variable), variable.levels
    if variable.words or not levels:
        return {}
    if name.casefold() in ("sex", "gender") and {str(own).casefold() for own in levels} == {*"mf"}:
        return {own: "male" if own.casefold() == "m" else "female" for own in levels}
    if {str(own).casefold() for own in levels} == {*"yn"}:
        return {own: "yes" if own.casefold() == "y" else "no" for own in levels}
    is_presence = STATE.fullmatch(name) or ROLE.fullmatch(name) or _is_had(variable)
    return {0: "no", 1: "yes"} if is_presence and {*levels} == {0, 1} else {}


def _is_had(variable: Variable) -> bool:
    name, words = named(variable), {word.casefold() for word in _words(variable)}
    is_noun = variable.labelled and _NOUN.fullmatch(name) and not _DIMENSION.fullmatch(name)
    return bool("present" in words or _POSSESSION.fullmatch(name) or is_noun)


def occasion(variable: Variable, value: Any) -> str:
    """Such as "in 1998", "in Kenya" or "on Mondays", for a level that needs no noun for rows."""
    name, level = named(variable), variable.level(value)
    if _NUMBERED.fullmatch(name) and re.fullmatch(r"\d+|[A-Z]|[IV]+", level):
        return f"in {level}" if len(level) == 4 and level.isdigit() else f"in {name} {level}"
    if _PLACE.fullmatch(name) and all(map(_PROPER.fullmatch, _words(variable))):
        return f"in the {level}" if _WITH_ARTICLE.fullmatch(level) else f"in {level}"
    if all(map(_PERIOD.fullmatch, _words(variable))):
        return level[0].lower() + level[1:]
    for template, names in _TIMES.items():
        full = {own[:size].casefold(): own for own in names.split() for size in (3, 4, 5, 9)}
        if all(word.casefold() in full for word in _words(variable)) and "birth" not in name:
            return template.format(full[level.casefold()])
    return ""


def _own_noun(model: Summary, name: str, value: Any) -> str:
    """The noun that a level gives its rows without the variable's name, if it gives one."""
    variable, rows = model[name], _rows(model, name)
    words, own, label = _words(variable), variable.worded(value), variable.label.casefold()
    if (yes := is_yes(variable, value)) is not None:
        has_noun = ROLE.fullmatch(label) and (yes or " " not in label)
        return f"{'' if yes else 'non'}{label}s" if has_noun else ""
    if not own or not all(words) or occasion(variable, value) or is_shared(model, name, value):
        return ""
    if {each.casefold() for each in words} == {"male", "female"}:
        return f"{own.lower()} {rows}" if rows not in _THINGS else f"{own.lower()}s"
    if rows not in _THINGS and all(map(STATE.fullmatch, words)):
        return f"{own.lower()} {rows}"
    if all(_PEOPLE.fullmatch(each) or _PLURAL.fullmatch(each) for each in words):
        return own
    if is_item(variable.label) or any(_RELATIVE.fullmatch(w.removeprefix("no ")) for w in words):
        return ""
    if re.fullmatch(r"(?i)(group|arm|condition|cohort) \w+", own):
        return f"{rows} in {own}"
    noun = level_noun(model, name)
    if own.casefold().endswith(("group", noun)) and not any(map(_OPENER.match, words)):
        return f"the {own}"
    if noun == "category" or any(map(_PHRASE.search, words)):
        return f"the “{own}” {'condition' if own.casefold().endswith(noun) else noun}"
    return f"the {own} {noun}"


def _shown(variable: Variable, value: Any) -> str:
    if isinstance(value, bool) and not variable.worded(value):
        return ("“yes”" if value else "“no”") if is_item(variable.label) else str(value).lower()
    return variable.quoted(value)


def _having(variable: Variable, value: Any, rows: str, again: bool = False) -> str:
    """What follows a plural noun to pick out the rows with a value.

    Said `again`, right after another of its values, it need not name the variable.
    """
    name, shown, yes = named(variable), _shown(variable, value), is_yes(variable, value)
    people = rows not in _THINGS
    if variable.continuous:
        return f"with {name} at {shown}"
    if is_item(variable.label):
        return f"{'who answered' if people else 'with the answer'} {shown}" + (
            "" if again else f" to {name}"
        )
    if yes is not None:
        if STATE.fullmatch(name):
            verb = "who were" if people else "that was" if rows == "the group" else "that were"
            state = name.lower() if yes else "not" if again else f"not {name.lower()}"
            return f"{verb} {state}"
        if name == "smoking" and people:
            return "who smoked" if yes else "who did not" if again else "who did not smoke"
        if ROLE.fullmatch(name):
            return f"who were not {name}s"
        if _is_had(variable):
            return f"with {name}" if yes else "without" if again else f"without {name}"
        name = f"“{name}”" if " " in name and name[0] != "“" else name
        if isinstance(value, bool) and not variable.worded(value):
            return f"for {'whom' if people else 'which'} {'it' if again else name} was {shown}"
        return f"coded {shown}" if again else f"coded {shown} on {name}"
    if found := occasion(variable, value):
        return found
    if variable.labelled and name[0] != "“" and all(map(_DEGREE.fullmatch, _words(variable))):
        return f"with {variable.level(value).lower()} {name}"
    if not variable.labelled:
        return f"for {'whom' if people else 'which'} {'it' if again else name} was {shown}"
    return f"whose {name} {'were' if is_plural(name) else 'was'} {shown}"


def who(model: Summary, setting: Mapping[str, Any], again: bool = False) -> str:
    """The rows that have some values: "men", "the placebo group" or "smokers with asthma".

    `again` is for the second of a pair, as in "participants with asthma and those without".
    """
    rows = _rows(model, *setting)
    if any(ROLE.fullmatch(model.label(name)) for name in setting) and not is_repeated(model):
        rows = "participants"
    nouns = {name: _own_noun(model, name, value) for name, value in setting.items()}
    if not any(nouns.values()) and rows in _THINGS and not is_repeated(model):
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

    times = {name: own for name, value in setting.items() if (own := occasion(model[name], value))}
    rest = {name: value for name, value in setting.items() if name not in times}
    bare = {name: value for name, value in rest.items() if _is_bare(model, name, value, groups)}
    clauses = []
    if nouns := {name: value for name, value in rest.items() if name not in bare}:
        group = who(model, nouns, again and not times)
        if not groups and group.startswith("the group with"):
            group = _state(model, nouns) or group.replace("the group", "those", 1)
        clauses.append(f"{'in' if group.startswith('the ') else 'among'} {group}")
    clauses += times.values()
    clauses += [when(model, bare, again and len(setting) == 1)] if bare else []
    return " ".join(clauses)


def _state(model: Summary, setting: Mapping[str, Any]) -> str:
    """Such as "the absence of nitrogen", for one thing that rows have or lack."""
    (name, value), *others = setting.items()
    if others or (yes := is_yes(model[name], value)) is None:
        return ""
    return f"the {'presence' if yes else 'absence'} of {named(model[name])}"


def _is_bare(model: Summary, name: str, value: Any, groups: bool) -> bool:
    if noun := _own_noun(model, name, value):
        return noun.startswith("the ") and not groups
    plain = _having(model[name], value, _rows(model)).startswith(("whose ", "coded ", "for "))
    return plain or model[name].level(value) in ("present", "absent")


def when(model: Summary, setting: Mapping[str, Any], again: bool = False) -> str:
    """Such as "when dose was 2" or, `again`, "when it was 3"."""
    clauses = []
    for name, value in setting.items():
        was, shown = term_was(model, name, unit=False), _shown(model[name], value)
        shown = shown if model[name].worded(value) else model[name].measured(shown)
        was = ("it was" if was.endswith("was") else "they were") if again else was
        is_code = model[name].level(value).casefold() in ("yes", "no")
        clauses.append(f"{was} {'coded ' * is_code}{shown}")
    return f"when {series(clauses)}"
