"""Linear assignment, nearest-neighbour graphs and label propagation, in NumPy alone."""
