"""What a sample's table and its paragraph call its rows and units."""

from glmreport.results.sample import Described, Description
from glmreport.styles.style import Style
from glmreport.styles.wording.outcome import counted_thing


def sizes(result: Description, by_cluster: bool) -> tuple[int, ...]:
    return result.cluster_sizes if by_cluster else result.sizes


def unit(result: Description, by_cluster: bool) -> str:
    """For clusters, their own label, which is true whether they are people or hold people."""
    if by_cluster and (clusters := result.model.sample.clusters):
        return clusters.label
    return "trial" if result.by_trial else "observation"


def label(result: Description, row: Described) -> str:
    is_success = result.by_trial and row.variable.name == result.model.outcome.name
    return counted_thing(result.model) if is_success else row.variable.label


def quartiles(row: Described, group: int, style: Style) -> list[str]:
    """The median, and then the other two. They have no decimals if no group's needs any."""
    whole = all(value % 1 == 0 or value != value for own in row.quartiles for value in own)
    low, middle, high = row.quartiles[group]
    return [style.number(value, 0 if whole else row.decimals) for value in (middle, low, high)]
