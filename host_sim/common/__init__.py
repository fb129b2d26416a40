"""Errors, reporting, file access, shell quoting and LED colours."""
