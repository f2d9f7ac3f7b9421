"""A paragraph, which states the level of its intervals at their first use."""

import re
from dataclasses import dataclass, field

from glmreport.model import Model
from glmreport.styles.wording.printing import Printer, p_text
from glmreport.typeset.english import sentences
from glmreport.typeset.numbers import equation
from glmreport.typeset.text import italic
from glmreport.uncertainty.estimates import Estimates

_PAUSE = "\ufdef"  # a comma, unless other punctuation follows


@dataclass
class Paragraph:
    model: Model
    sentences: list[str] = field(default_factory=list)
    _level_stated: bool = False

    def add(self, *texts: str) -> None:
        """Add sentences, with a capital and a full stop. None starts with the user's words."""
        for text in filter(None, texts):
            text = re.sub(f"{_PAUSE}(?=[,;:.]| \\(|$)", "", text[0].upper() + text[1:]).replace(
                _PAUSE, ","
            )
            self.sentences.append(text if text.endswith(".") else f"{text}.")

    def value(self, printer: Printer, estimates: Estimates) -> str:
        """An estimate in running text. The first has its level, set off by commas."""
        stated, self._level_stated = self._level_stated, True
        return printer.cell(estimates) if stated else printer.stated(estimates) + _PAUSE

    def test(self, symbol: str, printer: Printer, estimates: Estimates) -> str:
        """Such as "OR = 1.38, 95% CI [1.20, 1.57], p < .001"."""
        self._level_stated = True
        return f"{equation(symbol, printer.stated(estimates))}, {self.p(estimates)}"

    def p(self, estimates: Estimates) -> str:
        return equation(italic("p"), p_text(self.model, estimates.p_value))

    def significant(self, estimates: Estimates) -> bool:
        return bool(estimates.p_value < self.model.settings.alpha)

    def __str__(self) -> str:
        return sentences(*self.sentences)
