"""Render glyphs and formulas with fonts, TeX and KaTeX."""
