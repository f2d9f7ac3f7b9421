"""Tables of estimates. They compute no statistics."""
