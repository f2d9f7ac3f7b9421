"""Results written by hand, for testing what shows them without fitting anything."""

from dataclasses import replace

import numpy as np

from glmreport.results.coefficients import Coefficient, Coefficients
from glmreport.results.effects import Association, Course, Effect, Group, Slope
from glmreport.results.estimates import Estimates, Method
from glmreport.results.family import ODDS, Equation, FamilyFacts
from glmreport.results.model import SampleFacts, Summary
from glmreport.results.predictions import Grid, Predictions, Quantity
from glmreport.results.terms import Part
from glmreport.results.tests import Test
from glmreport.results.variables import Variable

EQUATION = Equation("odds {event}", ODDS)
MODEL = Summary(
    FamilyFacts(
        "logistic",
        "the probability {event}",
        "probability {event}",
        "probability",
        (EQUATION,),
        scale="logit",
    ),
    Variable("y", "relapse", labelled=True),
    {"sex": Variable("sex", "sex", words={1: "men", 2: "women"}, levels=(1, 2), categorical=True)},
    SampleFacts(200),
    categories=(0, 1),
)
METHOD = Method(covariance="model")
PREDICTIONS = Predictions(
    MODEL,
    METHOD,
    Quantity(low=0, high=1),
    Grid("sex", {"sex": {1: "", 2: ""}}),
    Estimates(
        *np.reshape([[0.2, 0.6], [0.04, 0.05], [0.13, 0.5], [0.29, 0.69], [1, 1]], (5, 1, 2, 1))
    ),
)
LOG_ODDS = Estimates(np.log(6), 0.3, np.log(3), np.log(12), 0.0002)
COEFFICIENTS = Coefficients(
    MODEL, METHOD, (Coefficient("sex", (Part("sex", "women vs. men"),), EQUATION, LOG_ODDS),)
)


def effect(p_of_ratio=0.0002, p_of_difference=0.003):
    difference = Estimates(0.4, 0.06, 0.28, 0.52, p_of_difference)
    test = Test(13.8, 1, p_of_ratio)
    slope = Slope(EQUATION, replace(LOG_ODDS, p_value=p_of_ratio), test)
    course = Course(
        Group(), 0, {"sex=1": 1, "sex=2": 2}, PREDICTIONS.estimates[0, :, 0], difference
    )
    return Effect(PREDICTIONS, COEFFICIENTS, "two levels", Association(test, (slope,)), (course,))
