"""The gamma family, error functions, zeta, Lambert's W and Bessel functions."""

from flint import acb, arb_series

from verify.arithmetic import series, special
from verify.arithmetic.function import Function
from verify.arithmetic.interval import NULL
from verify.arithmetic.rectangle import by_balls
from verify.arithmetic.table import expansions


def _whole(z: str) -> str:
    return f"Im({z}) == 0 and Re({z}) == floor(Re({z}))"


def _off_poles(z: str) -> str:
    return f"Im({z}) != 0 or Re({z}) > 0 or Re({z}) != floor(Re({z}))"


_OFF_POLES = "x > 0 or x != floor(x)"
_BESSEL_DOMAIN = "x > 0 or nu == floor(nu) or (x >= 0 and nu > 0)"
_COMPLEX_BESSEL_DOMAIN = f"x != 0 or Re(nu) > 0 or ({_whole('nu')})"
_polygamma_series = series.by_order(special.polygamma)
_zeta_series = series.by_order(special.zeta_derivative)

ENTRIES = (
    Function(
        name="gamma",
        source="DLMF 5.2, 5.4, 5.5",
        domain=_OFF_POLES,
        complex_domain=_off_poles("x"),
        derivative="gamma(x)*digamma(x)",
        shift="x*gamma(x)",
        values={"1": "1", "1/2": "sqrt(pi)"},
        facts=(
            "gamma(x) > 0 for x in (0, oo)",
            "gamma(x)*gamma(1 - x) == pi/sin(pi*x) for x in R if x != floor(x)",
            "gamma(2*x) == 2^(2*x - 1)*gamma(x)*gamma(x + 1/2)/sqrt(pi) for x in (0, oo)",
        ),
        expansions=expansions.GAMMA,
        latex=r"\Gamma",
        enclosure=special.gamma,
        complex_enclosure=by_balls(acb.gamma),
        series=arb_series.gamma,
    ),
    Function(
        name="factorial",
        source="DLMF 5.4.1",
        domain="x > -1 or x != floor(x)",
        complex_domain=_off_poles("x + 1"),
        derivative="factorial(x)*digamma(x + 1)",
        definition="gamma(x + 1)",
        shift="(x + 1)*factorial(x)",
        values={"0": "1"},
        latex="#1!",
        enclosure=lambda x: special.gamma(x + 1),
        complex_enclosure=by_balls(lambda z: (z + 1).gamma()),
    ),
    Function(
        name="lgamma",
        source="DLMF 5.2",
        domain="x > 0",
        complex_domain=_off_poles("x"),
        derivative="digamma(x)",
        definition="log(gamma(x))",
        shift="lgamma(x) + log(x)",
        values={"1": "0", "2": "0"},
        sign="(x - 1)*(x - 2)",
        expansions=expansions.LGAMMA,
        latex=r"\log\Gamma",
        enclosure=special.lgamma,
        complex_enclosure=by_balls(acb.lgamma),
        series=arb_series.lgamma,
    ),
    Function(
        name="digamma",
        source="DLMF 5.2, 5.4, 5.5",
        domain=_OFF_POLES,
        complex_domain=_off_poles("x"),
        derivative="polygamma(1, x)",
        shift="digamma(x) + 1/x",
        values={"1": "-euler", "1/2": "-euler - 2*log(2)"},
        expansions=expansions.DIGAMMA,
        latex=r"\psi",
        enclosure=special.digamma,
        complex_enclosure=by_balls(acb.digamma),
        series=lambda u: _polygamma_series(NULL, u),
    ),
    Function(
        name="polygamma",
        source="DLMF 5.15",
        parameters=("k", "x"),
        domain=f"k >= 0 and k == floor(k) and ({_OFF_POLES})",
        derivative="polygamma(k + 1, x)",
        values={
            "1": "piecewise(-euler if k == 0, (-1)^(k + 1)*factorial(k)*zeta(k + 1) otherwise)",
            "1/2": "piecewise(digamma(1/2) if k == 0, (2^(k + 1) - 1)*polygamma(k, 1) otherwise)",
        },
        shift="polygamma(k, x) + (-1)^k*factorial(k)/x^(k + 1)",
        facts=(
            "polygamma(0, x) == digamma(x) for x in (0, oo)",
            "(-1)^(k + 1)*polygamma(k, x) > 0 for k in 1..oo, x in (0, oo)",
        ),
        expansions=expansions.POLYGAMMA,
        latex=r"\psi^{(#1)}\left(#2\right)",
        enclosure=special.polygamma,
        series=_polygamma_series,
    ),
    Function(
        name="binomial",
        source="DLMF 1.2.6",
        parameters=("n", "k"),
        domain="(k == floor(k) and (k >= 0 or (n >= 0 and n == floor(n))))"
        " or ((n > -1 or n != floor(n)) and (k > -1 or k != floor(k))"
        " and (n - k > -1 or n - k != floor(n - k)))",
        complex_domain=f"({_whole('k')} and (Re(k) >= 0 or ({_whole('n')} and Re(n) >= 0)))"
        f" or ({' and '.join(f'({_off_poles(z)})' for z in ('n + 1', 'k + 1', 'n - k + 1'))})",
        continuous="n > -1 and k > -1 and n - k > -1",
        smooth="n > -1 and k > -1 and n - k > -1",
        derivative="binomial(n, k)*(digamma(n - k + 1) - digamma(k + 1))",
        generic="gamma(n + 1)/(gamma(k + 1)*gamma(n - k + 1))",
        facts=(
            "binomial(n, k) >= 0 for n in 0..oo, k in Z",
            "binomial(n + 1, k + 1) == binomial(n, k) + binomial(n, k + 1) for n in 0..oo, k in Z",
        ),
        latex=r"\binom{#1}{#2}",
        enclosure=special.binomial,
        complex_enclosure=by_balls(
            lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()
        ),
    ),
    Function(
        name="erfc",
        source="DLMF 7.2, 7.4",
        complex_domain="",
        derivative="-2*exp(-x^2)/sqrt(pi)",
        reflection="2 - erfc(x)",
        values={"0": "1"},
        trend=-1,
        sign="1",
        facts=("0 < erfc(x) < 2 for x in R",),
        expansions=expansions.ERFC,
        enclosure=special.erfc,
        complex_enclosure=by_balls(acb.erfc),
        series=arb_series.erfc,
    ),
    Function(
        name="erf",
        source="DLMF 7.2, 7.4",
        complex_domain="",
        derivative="2*exp(-x^2)/sqrt(pi)",
        definition="1 - erfc(x)",
        parity="odd",
        values={"0": "0"},
        trend=1,
        sign="x",
        facts=("-1 < erf(x) < 1 for x in R",),
        enclosure=special.erf,
        complex_enclosure=by_balls(acb.erf),
        series=arb_series.erf,
    ),
    Function(
        name="normal_pdf",
        source="DLMF 7.20(iii)",
        derivative="-x*normal_pdf(x)",
        definition="exp(-x^2/2)/sqrt(2*pi)",
        parity="even",
        sign="1",
        latex=r"\varphi",
    ),
    Function(
        name="normal_cdf",
        source="DLMF 7.20(iii)",
        derivative="normal_pdf(x)",
        definition="erfc(-x/sqrt(2))/2",
        reflection="1 - normal_cdf(x)",
        values={"0": "1/2"},
        trend=1,
        sign="1",
        facts=("0 < normal_cdf(x) < 1 for x in R",),
        latex=r"\Phi",
    ),
    Function(
        name="zeta",
        source="DLMF 25.2, 25.6",
        domain="x != 1",
        complex_domain="x != 1",
        derivative="zeta_derivative(1, x)",
        values={
            "-2": "0",
            "-1": "-1/12",
            "0": "-1/2",
            "2": "pi^2/6",
            "4": "pi^4/90",
            "6": "pi^6/945",
            "8": "pi^8/9450",
        },
        facts=("zeta(x) > 1 for x in (1, oo)",),
        expansions=expansions.ZETA,
        latex=r"\zeta",
        enclosure=special.zeta,
        complex_enclosure=by_balls(acb.zeta, reach=10**6),
        series=lambda u: u.zeta() if u[0].rad() < 1e-6 else _zeta_series(NULL, u),
    ),
    Function(
        name="zeta_derivative",
        source="DLMF 25.2",
        parameters=("k", "x"),
        domain="k >= 0 and k == floor(k) and x != 1",
        derivative="zeta_derivative(k + 1, x)",
        facts=("(-1)^k*zeta_derivative(k, x) > 0 for k in 0..oo, x in (1, oo)",),
        expansions=expansions.ZETA_DERIVATIVE,
        latex=r"\zeta^{(#1)}\left(#2\right)",
        enclosure=special.zeta_derivative,
        series=_zeta_series,
    ),
    Function(
        name="zeta_regular",
        source="the kth derivative of the entire function zeta(x) - 1/(x - 1), DLMF 25.2.4",
        parameters=("k", "x"),
        domain="k >= 0 and k == floor(k)",
        derivative="zeta_regular(k + 1, x)",
        enclosure=special.zeta_regular,
        series=series.by_order(special.zeta_regular),
    ),
    Function(
        name="lambertw",
        source="DLMF 4.13",
        domain="x >= -1/e",
        complex_domain="",
        smooth="x > -1/e",
        derivative="exp(-lambertw(x))/(1 + lambertw(x))",
        values={"-1/e": "-1", "0": "0", "e": "1"},
        trend=1,
        sign="x",
        inverse="x*exp(x)",
        facts=(
            "lambertw(x) >= -1 for x in [-1/e, oo)",
            "lambertw(x)*exp(lambertw(x)) == x for x in [-1/e, oo)",
        ),
        expansions=expansions.LAMBERTW,
        latex="W",
        enclosure=special.lambertw,
        complex_enclosure=by_balls(acb.lambertw),
        series=arb_series.lambertw,
    ),
    Function(
        name="besselj",
        source="DLMF 10.2, 10.6, 10.14",
        parameters=("nu", "x"),
        domain=_BESSEL_DOMAIN,
        complex_domain=_COMPLEX_BESSEL_DOMAIN,
        smooth="x > 0 or nu == floor(nu)",
        derivative="(besselj(nu - 1, x) - besselj(nu + 1, x))/2",
        values={"0": "0^abs(nu)"},
        facts=(
            "-1 <= besselj(nu, x) <= 1 for nu, x in [0, oo)",
            "besselj(nu - 1, x) + besselj(nu + 1, x) == 2*nu/x*besselj(nu, x)"
            " for nu in R, x in (0, oo)",
        ),
        expansions=expansions.BESSELJ,
        latex=r"J_{#1}\left(#2\right)",
        enclosure=special.besselj,
        complex_enclosure=by_balls(lambda nu, z: z.bessel_j(nu), reach=special.MAX_ORDER),
        series=series.bessel(special.besselj, -1),
    ),
    Function(
        name="besseli",
        source="DLMF 10.25, 10.29, 10.37",
        parameters=("nu", "x"),
        domain=_BESSEL_DOMAIN,
        complex_domain=_COMPLEX_BESSEL_DOMAIN,
        smooth="x > 0 or nu == floor(nu)",
        derivative="(besseli(nu - 1, x) + besseli(nu + 1, x))/2",
        values={"0": "0^abs(nu)"},
        facts=(
            "besseli(nu, x) > 0 for nu in [0, oo), x in (0, oo)",
            "besseli(nu - 1, x) - besseli(nu + 1, x) == 2*nu/x*besseli(nu, x)"
            " for nu in R, x in (0, oo)",
        ),
        expansions=expansions.BESSELI,
        latex=r"I_{#1}\left(#2\right)",
        enclosure=special.besseli,
        complex_enclosure=by_balls(lambda nu, z: z.bessel_i(nu), reach=special.MAX_ORDER),
        series=series.bessel(special.besseli, 1),
    ),
)
