"""Formula parsing: segment primitives into symbols, classify them in context, and decode the layout tree."""
