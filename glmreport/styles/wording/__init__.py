"""The words that tables, figures and prose share, as marked strings (see `apa.text`)."""
