"""One estimate, for the author's own sentence. Without its `interval`, it is the number alone."""

from glmreport.results.coefficients import Coefficient, Coefficients
from glmreport.results.predictions import Estimate
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.outcome import B
from glmreport.typeset.text import Text


def estimate_text(result: Estimate, interval: bool = True, style: Style = APA) -> Text:
    found, scale = result.estimates, result.scale
    if scale is None:
        printer = Printer.for_predictions(result, style)
        text = printer.stated(found)
    else:
        printer = Printer.for_contrasts(result, style, scale)
        text = style.statistics(printer.stated(found), printer.test(found))
    return Text(text if interval else printer.estimate(found.estimate))


def coefficient_text(
    result: Coefficients, row: Coefficient, interval: bool = True, style: Style = APA
) -> Text:
    symbol, found = B, row.estimates
    if row.has_ratio and row.equation.ratio:
        symbol, found = row.equation.ratio.symbol, found.exp(result.model.family.log_base)
    printer = Printer.for_coefficients(result, style, row.has_ratio).suited(found, row.has_ratio)
    text = style.statistics(style.named(symbol, printer.stated(found)), printer.test(found))
    return Text(text if interval else printer.estimate(found.estimate))
