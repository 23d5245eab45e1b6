"""Files, archives, atomic writes and JSON."""
