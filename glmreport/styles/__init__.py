"""How a journal prints numbers, and the words that tables, figures and prose share."""
