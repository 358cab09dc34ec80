"""Every rule that a certificate may name."""

from __future__ import annotations

from verify.kernel import (
    algebra,
    constant,
    coordinates,
    derivative,
    enclose,
    expand,
    integer,
    integral,
    logic,
    proof,
    series,
    sums,
)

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
        integer.gap,
        integer.integral,
        integer.induct,
        integer.exhaust,
        sums.separate,
        sums.write_out,
        sums.classical,
        series.to_limit,
        series.convergent,
        algebra.algebra,
        constant.constant,
        integral.integrable,
        integral.dominated,
        integral.integrands,
        integral.primitive,
        enclose.enclose,
        derivative.rises,
        derivative.drifts,
        derivative.monotone,
        coordinates.cartesian,
        coordinates.polar,
        coordinates.parts,
        derivative.table,
        expand.expand,
        expand.expand_around,
        expand.rises_from,
    )
}
