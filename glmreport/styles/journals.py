"""The built-in styles. The extension's manuscript/layouts.lua has each one's pages."""

from glmreport.styles.style import APA, Style
from glmreport.typeset.text import italic

_UPRIGHT = {name: name for name in ("SD", "SE", "OR")} | {"M": "mean", "Mdn": "median"}
_EPONYMS = (
    *("Cronbach’s α", "Cronbach’s alpha", "McDonald’s ω", "McDonald’s omega", "Cook’s distance"),
    *("Welch’s test", "Pearson’s χ²", "Fisher’s exact", "Satterthwaite’s degrees"),
    *("Tukey’s adjustment", "Holm’s adjustment", "Bonferroni’s adjustment"),
)

AMA = Style(
    name="ama",
    thousands="\u202f",  # a thin space at which no line breaks
    grouped_from=10_000,
    words_below=0,
    leading_zero=True,
    p_decimals=2,
    bound="{sign}{number}",
    p_heading=f"{italic('P')} value",
    symbols=_UPRIGHT | {"p": italic("P"), "n": "n", "N": "N"},
    spellings={"vs.": "vs", "two-sided": "2-sided", "one-sided": "1-sided", "versus": "vs"}
    | {"confidence intervals (CIs)": "CIs", "confidence intervals": "CIs"}
    | {"are Pearson’s": "are Pearson coefficients", "from Fisher’s": "from the Fisher"}
    | {phrase: phrase.replace("’s", "") for phrase in _EPONYMS},
    note_label="",
    lettered_notes=True,
    interval="{low}-{high}",
    signed_interval="{low} to {high}",
    estimate="{estimate} ({interval})",
    first_estimate="{estimate}; {level} CI, {interval}",
    first_in_prose="{estimate} ({level} CI, {interval})",
    repeats_level=True,
    named_estimate="{symbol}, {estimate}",
    separator="; ",
    evidence="{claim} ({statistics})",
    software="{name}{citation} version {version}",  # or a raised number would be an exponent
    subscript_df=True,
    estimate_heading="{symbol} ({level} CI)",
    count_heading="No.",
    quartiles_heading="(IQR)",
    reference="{null} [Reference]",
    intervals_are="Ranges are",
    abbreviation="{short}, {long}",
    abbreviations_label="Abbreviations:",
    known_abbreviations=("CI",),
)

ECONOMICS = Style(
    name="economics",
    percent=" percent",
    leading_zero=True,
    p_leading_zero=True,
    p_heading=f"{italic('p')}-value",
    symbols=_UPRIGHT,
    spellings={f"{italic('p')} {word}": f"{italic('p')}-{word}" for word in ("value", "values")},
    note_label=italic("Notes:"),
    evidence="{claim} ({statistics})",
    errors_beneath=True,
    coefficient_decimals=3,
    stars=(0.1, 0.05, 0.01),
)

STYLES = {style.name: style for style in (APA, AMA, ECONOMICS)}
