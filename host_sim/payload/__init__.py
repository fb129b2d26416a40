"""Selection, validation and sync planning of the files that are uploaded to a Pico."""
