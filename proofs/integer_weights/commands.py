"""`verify network integer-weights`: fit the paper's network to an expression."""

from __future__ import annotations

import io
import sys
from pathlib import Path

import click
import msgspec
from flint import fmpz

from verify.audit import files
from verify.audit.result import Status
from verify.errors import ClaimError
from verify.proofs.integer_weights.approximation import Approximation, approximate
from verify.proofs.integer_weights.network import Network
from verify.proofs.integer_weights.plot import plot
from verify.proofs.integer_weights.rationals import rounded

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(context_settings={"ignore_unknown_options": True})  # EXPR may start with a minus.
@click.argument("expr")
@click.option("--dim", required=True, metavar="D", help="EXPR is a function of x1, ..., xD.")
@click.option("--eps", required=True, metavar="E", help="The error allowed, such as 0.02 or 1/50.")
@click.option("--holder", required=True, metavar="F", help="A Hölder constant, in the max norm.")
@click.option("--beta", required=True, metavar="B", help="The Hölder exponent.")
@click.option("--bound", required=True, metavar="K", help="An integer above |EXPR| on the cube.")
@click.option("--out", type=FILE, help="Save the network as JSON.")
@click.option("--plot", "picture", type=FILE, help="Draw the network and the function, as a PNG.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def network(
    expr: str,
    dim: str,
    eps: str,
    holder: str,
    beta: str,
    bound: str,
    out: Path | None,
    picture: Path | None,
    as_json: bool,
) -> None:
    """Fit the integer-weights network to EXPR on [0, 1]^D, and certify its error.

    F and B only choose the mesh. The exit status is 1 unless the error is at most E everywhere.
    """
    if picture and picture.suffix.lower() != ".png":
        raise ClaimError(f"the plot is a PNG; name it {picture.with_suffix('.png')}")
    files.require_ours(path for path in (out, picture) if path)
    terminal = sys.stderr.isatty()
    fitted = approximate(
        expr, dim=dim, eps=eps, holder=holder, beta=beta, bound=bound, progress=terminal
    )
    if out:
        fitted.network.save(out)
    if picture:
        files.write({picture: _png(fitted.network, expr)})
    click.echo(_as_json(fitted) if as_json else _as_text(fitted))
    if not fitted.certified:
        click.echo(_shortfall(fitted), err=True)
        raise SystemExit(Status.UNEXPECTED)


def _as_json(fitted: Approximation) -> str:
    assert fitted.error is not None
    data = fitted.network.as_data() | {"error": rounded(fitted.error), "met": fitted.certified}
    return msgspec.json.encode(data).decode()


def _as_text(fitted: Approximation) -> str:
    assert fitted.error is not None
    net = fitted.network
    return (
        f"d = {net.d}, K = {net.K}, M = {net.M}: {net.N} cells\n"
        f"q = {fmpz(net.q)}\n"
        f"error on the whole cube: at most {rounded(fitted.error)} (eps = {rounded(fitted.eps)})"
    )


def _shortfall(fitted: Approximation) -> str:
    assert fitted.attained is not None and fitted.point is not None
    point = ", ".join(f"x{k} = {x}" for k, x in enumerate(fitted.point, 1))
    seen = f"the error is at least {rounded(fitted.attained, up=False)} at {point}"
    if fitted.attained <= fitted.eps:
        return f"eps is not met by the certified bound, though it may hold: {seen}"
    return f"eps is not met: {seen}, so the Hölder condition fails; raise F or lower beta"


def _png(net: Network, expr: str) -> bytes:
    image = io.BytesIO()
    signature = msgspec.json.encode(files.SIGNATURE).decode()
    plot(net, expr).savefig(image, format="png", dpi=130, metadata={"Software": signature})
    return image.getvalue()
