"""The phrases that tables, figures and prose share, as marked strings (see `typeset.text`)."""
