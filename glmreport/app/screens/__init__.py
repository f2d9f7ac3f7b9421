"""The page, as functions from the state to HTML. htmltools escapes every string."""
