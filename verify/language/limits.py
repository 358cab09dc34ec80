"""How much the readers take. Past a limit, input is refused at once."""

LENGTH = 100_000  # Characters in a statement or a declaration.
NESTING = 120  # Brackets, signs, powers and definitions, one inside another.
DIGITS = 20_000  # Digits of a number, and the size of its decimal exponent.
EXPANSION = 200_000  # Tokens read while expanding the definitions or macros of one statement.
TERMS = 1_000_000  # Operations and operands of a statement, with its definitions written out.
PRODUCT = 5_000  # Tokens of one product in LaTeX.
INDICES = 24  # Sums, products, integrals and derivatives, one inside another.
VARIABLES = 200  # Variables of a statement.
CASES = 200  # Cases of a piecewise term, and standing conditions of a section.
ORDER = 20  # Order of a derivative or of a recursion.
POINTS = 100_000  # Offered points, instances or samples of one claim.
FILE_BYTES = 20_000_000  # A claims file or a preamble.
INCLUDES = 20  # Files included one inside another.

# The proof of one claim in a certificate.
PROOF_ROWS = 1_000_000  # Its terms and steps.
PROOF_DIGITS = 1_000_000  # Characters of one number.
PROOF_VARIABLES = 1_000  # Free variables of one term.
PROOF_NESTS = 100_000  # Connectives and binders of one term, written out.
PROOF_SIZE = 10**100  # All its nodes, written out. What is shared is otherwise visited only once.
