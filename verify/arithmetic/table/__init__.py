"""The function table: one entry for each function. To add a function, add an entry."""

from verify.arithmetic.function import Function
from verify.arithmetic.table import circular, exponential, piecewise, special

FUNCTIONS: dict[str, Function] = {
    entry.name: entry
    for family in (piecewise, exponential, circular, special)
    for entry in family.ENTRIES
}
