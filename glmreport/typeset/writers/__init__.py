"""One writer for each output format. Each has `table(panels)` and `notes(paragraphs)`."""
