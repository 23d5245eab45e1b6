"""The layout and the prose of a page: its columns, lines, paragraphs and formula regions."""
