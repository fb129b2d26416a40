"""Board files: their schema, validation, loading and editing."""
