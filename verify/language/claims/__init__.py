"""Claims files: statements with their ids, what they use, and what their author offers."""

from verify.language.claims.entries import ClaimsFile, Continuity, Entry
from verify.language.claims.reader import parse_claims, read_claims

__all__ = ["ClaimsFile", "Continuity", "Entry", "parse_claims", "read_claims"]
