"""One set of draws for each model, and the intervals that follow from it."""
