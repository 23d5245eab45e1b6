"""The symbol layout graph: each symbol except the root has one parent and a spatial relation to it."""

from enum import IntEnum
from typing import NamedTuple


class Relation(IntEnum):
    """The position of a child relative to its parent. The first six are CROHME's.

    A child is the first symbol of a row. A root's index and a letter's accent are ABOVE. A wide accent is a member
    of its row, with its base BELOW (or ABOVE, if the accent is under it) and a brace's annotation opposite.
    A parenthesis with rows ABOVE and BELOW opens a binomial. A frame has its row INSIDE.
    A vertical rule is a bar that is a whole cell of the first line.
    """

    RIGHT = 0
    SUP = 1
    SUB = 2
    ABOVE = 3
    BELOW = 4
    INSIDE = 5
    TABLE = 6  # a table follows the parent, and the parent's RIGHT follows the table
    CELL = 7  # from the start of one cell to the start of the next
    LINE = 8  # from the start of one line to the start of the next


class Edge(NamedTuple):
    """A relation between two symbols, given by their indices."""

    parent: int
    child: int
    relation: Relation
