"""Natural direct and indirect effects, from a model of each mediator and one of the outcome."""
