"""Every rule that a certificate may name."""

from __future__ import annotations

from verify.kernel import algebra, constant, derivative, logic, proof

RULES: dict[str, proof.Rule] = {
    rule.__name__: rule
    for rule in (
        proof.cite,
        logic.evident,
        logic.both,
        logic.either,
        logic.cases,
        logic.branch,
        logic.have,
        logic.weaken,
        logic.domains,
        logic.use,
        logic.intro,
        logic.name,
        logic.replace,
        algebra.algebra,
        constant.constant,
        derivative.rises,
        derivative.table,
    )
}
