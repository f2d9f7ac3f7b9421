"""One writer for each output format. Each has `table(layout)` and `notes(paragraphs)`."""
