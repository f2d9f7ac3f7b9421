"""A file's words for its columns and their codes, kept only while those are the file's."""
