"""Output formats: text, the classroom report, GIF and the HTML page."""
