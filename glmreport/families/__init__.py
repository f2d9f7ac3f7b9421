"""One file for each kind of model: its likelihood, its mean, and the facts that name it."""
