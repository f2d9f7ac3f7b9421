"""Everything that the prose on one predictor needs, computed before any of it is worded."""

from glmreport.errors import SpecificationError
from glmreport.estimands.associations import Associations
from glmreport.estimands.checks import checks_of
from glmreport.estimands.coefficients import coefficients_of
from glmreport.estimands.courses import Courses, along_curve
from glmreport.estimands.view import View
from glmreport.estimators.threads import one_blas_thread
from glmreport.results.effects import Effect


def effect_of(view: View) -> Effect:
    if len(view.points) < 2:
        raise SpecificationError(f"The prose compares values of {view.focal!r}, so at needs two.")
    associations = along_curve(Associations(view))
    courses = Courses(associations)
    with one_blas_thread():
        each = tuple(courses.each())
        return Effect(
            courses.tabled(each).predictions,
            coefficients_of(view.model),
            associations.form,
            associations.overall(),
            each,
            tuple(associations.interactions()),
            associations.moderators,
            tuple(associations.pairs()),
            courses.second(),
            courses.jumps(),
            tuple(courses.averaged(each)),
            checks_of(view.model),
        )
