"""The LaTeX commands that are understood. Any other is refused."""


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
    tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"""
GREEK = frozenset(_GREEK.split())
LETTERS = {f"\\{name}": name for name in GREEK}
LETTERS |= {f"\\var{name}": name for name in ("epsilon", "theta", "phi", "rho", "kappa", "sigma")}
LETTERS |= {r"\upe": "e", r"\upi": "i"}  # Upright, and so perhaps not the italic ones.

ACCENTS = {r"\hat": "hat", r"\widehat": "hat", r"\tilde": "tilde", r"\widetilde": "tilde"}
ACCENTS |= {r"\bar": "bar", r"\overline": "bar", r"\check": "check"}

# Commands that set a word upright.
WORDS = _commands(
    """sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh exp log ln min max arg Re Im"""
)
BIG_OPERATORS = _commands("sum prod int")
TRIGONOMETRIC = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"})
FONTS = _commands(
    "operatorname mathrm mathit mathsf textrm textit textup textnormal text mbox hbox"
)
TEXT_FONTS = frozenset(font for font in FONTS if "text" in font or "box" in font)

# Phrases of text, without their spaces, and the keyword that each means.
CONNECTIVES = {
    **dict.fromkeys(("for", "forall", "foreach", "forevery", "forany"), "for"),
    **dict.fromkeys(("forreal", "forallreal", "foreveryreal", "foranyreal"), "for"),
    **dict.fromkeys(("if", "when", "whenever", "provided", "providedthat", "aslongas"), "for"),
    **dict.fromkeys(("otherwise", "else"), "otherwise"),
    **{"and": "and", "or": "or", "with": "for", "where": "for"},
}
REMARKS = ("by", "since", "because", "using", "from")  # How a reason beside a line begins.

SYNONYMS = {
    **dict.fromkeys((*_commands("le leq leqslant leqq"), "≤", "⩽"), "<="),
    **dict.fromkeys((*_commands("ge geq geqslant geqq"), "≥", "⩾"), ">="),
    **dict.fromkeys((*_commands("ne neq"), "≠"), "!="),
    **dict.fromkeys((*_commands("cdot times"), "·", "×"), r"\cdot"),
    **dict.fromkeys(_commands("Rightarrow Longrightarrow"), r"\implies"),
    **dict.fromkeys(_commands("ast star"), "*"),
    **dict.fromkeys(_commands("dfrac tfrac cfrac nicefrac"), r"\frac"),
    **dict.fromkeys(_commands("dbinom tbinom"), r"\binom"),
    **dict.fromkeys(_commands("Vert lVert rVert"), r"\|"),
    **dict.fromkeys(_commands("ldots cdots dotsc dotsb"), r"\dots"),
    **{r"\lt": "<", r"\gt": ">", r"\vert": "|", r"\lbrack": "[", r"\rbrack": "]", "−": "-"},
    **{r"\lbrace": r"\{", r"\rbrace": r"\}", r"\forall": "for", r"\lor": "or", r"\cr": "\\\\"},
    **{r"\Bbb": r"\mathbb", r"\land": "and", "∞": r"\infty", "∈": r"\in"},
}

LEFT_SIZES = _commands("left mleft bigl Bigl biggl Biggl")
RIGHT_SIZES = _commands("right mright bigr Bigr biggr Biggr")
SIZES = LEFT_SIZES | RIGHT_SIZES | _commands("big Big bigg Bigg")
DELIMITERS = _commands("{ } | lvert rvert lfloor rfloor lceil rceil langle rangle") | set("()[]|/.")
THIN_SPACES = _commands(", ; : > thinspace") | {"\\ ", "~"}
WIDE_SPACES = _commands("quad qquad hfill enspace")
SILENT = _commands(
    """! / displaystyle textstyle scriptstyle limits nolimits nonumber notag qedhere allowbreak
    relax xspace protect mathstrut strut"""
)
SILENT_WITH_ARGUMENT = _commands("label tag vspace phantom vphantom hphantom color")
TRANSPARENT = _commands(
    "ensuremath lefteqn boxed smash mathop mathord mathrel mathbin mathopen mathclose"
)
DISPLAYS = frozenset(
    {"equation", "displaymath", "math", "align", "aligned", "eqnarray", "gather", "gathered"}
    | {"split", "multline", "flalign", "subequations"}
)

_OPAQUE = "name the whole term with 'opaque' in a claims file"
ADVICE = {
    **dict.fromkeys(
        _commands("| langle mathbb mathbf boldsymbol bm nabla top sup inf lim Pr"), _OPAQUE
    ),
    **dict.fromkeys(_commands("ll gg lesssim gtrsim sim approx asymp simeq"), "state the constant"),
    **dict.fromkeys(_commands("pm mp"), "state each sign"),
    r"\dots": r"write it with \sum or \prod, or give an exact number",
    r"\lg": r"write \log_2 or \log_{10}",
    r"\equiv": "write = for an identity",
}


def letter(text: str) -> str:
    """The name of a Latin or Greek letter, or nothing."""
    return text if len(text) == 1 and text.isascii() and text.isalpha() else LETTERS.get(text, "")
