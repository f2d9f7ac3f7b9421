"""One file for each kind of model: its mean, its likelihood and the kind of its ratio."""
