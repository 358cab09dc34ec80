"""Rectangles of complex numbers, under the same contract as intervals. Branches are principal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from flint import acb

from verify.arithmetic import elementary as real
from verify.arithmetic.interval import NONNEGATIVE, NULL, SIGNED_UNIT, UNIT, WHOLE, Interval


@dataclass(frozen=True, slots=True)
class Rectangle:
    re: Interval
    im: Interval = NULL

    @staticmethod
    def of(z: acb) -> Rectangle:
        """A ball with one part that is not finite says nothing of the other."""
        return Rectangle(Interval.of(z.real), Interval.of(z.imag)) if z.is_finite() else PLANE

    def ball(self) -> acb:
        return acb(self.re.ball(), self.im.ball())

    def hull(self, other: Rectangle) -> Rectangle:
        return Rectangle(self.re.hull(other.re), self.im.hull(other.im))

    def conjugate(self) -> Rectangle:
        return Rectangle(self.re, -self.im)

    def norm(self) -> Interval:
        return self.re**2 + self.im**2

    def __abs__(self) -> Interval:
        return abs(self.re) if self.im.is_zero() else real.sqrt(self.norm())

    def arg(self) -> Interval:
        return real.atan2(self.im, self.re)

    def __neg__(self) -> Rectangle:
        return Rectangle(-self.re, -self.im)

    def __add__(self, other: Rectangle) -> Rectangle:
        return Rectangle(self.re + other.re, self.im + other.im)

    def __sub__(self, other: Rectangle) -> Rectangle:
        return Rectangle(self.re - other.re, self.im - other.im)

    def __mul__(self, other: Rectangle) -> Rectangle:
        a, b, c, d = self.re, self.im, other.re, other.im
        return Rectangle(a * c - b * d, a * d + b * c)

    def __truediv__(self, other: Rectangle) -> Rectangle:
        if other.im.is_zero():
            return Rectangle(self.re / other.re, self.im / other.re)
        return self * other.conjugate() / Rectangle(other.norm())

    def __pow__(self, n: int) -> Rectangle:
        result = Rectangle(UNIT)
        for bit in f"{abs(n):b}":
            result = Rectangle(result.re**2 - result.im**2, 2 * result.re * result.im)
            if bit == "1":
                result = result * self
        return result if n >= 0 else Rectangle(UNIT) / result


PLANE = Rectangle(WHOLE, WHOLE)


def polar(modulus: Interval, angle: Interval) -> Rectangle:
    return Rectangle(modulus * real.cos(angle), modulus * real.sin(angle))


def exp(z: Rectangle) -> Rectangle:
    return polar(real.exp(z.re), z.im)


def log(z: Rectangle) -> Rectangle:
    return Rectangle(real.log(z.norm()) / 2, z.arg())


def sqrt(z: Rectangle) -> Rectangle:
    if z.im.is_zero():
        return Rectangle(real.sqrt(real.maximum(z.re, NULL)), real.sqrt(real.maximum(-z.re, NULL)))
    root = polar(real.sqrt(abs(z)), z.arg() / 2)
    return Rectangle(root.re.clip(NONNEGATIVE), root.im)


def power(z: Rectangle, w: Rectangle) -> Rectangle:
    """exp(w log z), with 0^0 = 1 and 0^w = 0 for Re w > 0."""
    n = w.re.integer()
    if n is not None and w.im.is_zero() and abs(n) < 2**64:
        return z**n
    if w.im.is_zero() and w.re.lo == w.re.hi == 0.5:
        return sqrt(z)
    at_zero = Rectangle(NULL if w.re.sign() or w.im.sign() else NULL.hull(UNIT))
    if z.norm().is_zero():
        return at_zero
    result = exp(w * log(z))
    return result if z.norm().sign() else result.hull(at_zero)


def sin(z: Rectangle) -> Rectangle:
    return Rectangle(real.sin(z.re) * real.cosh(z.im), real.cos(z.re) * real.sinh(z.im))


def cos(z: Rectangle) -> Rectangle:
    return Rectangle(real.cos(z.re) * real.cosh(z.im), -real.sin(z.re) * real.sinh(z.im))


def sgn(z: Rectangle) -> Rectangle:
    if z.im.is_zero():
        return Rectangle(real.sgn(z.re))
    size = abs(z)
    return Rectangle((z.re / size).clip(SIGNED_UNIT), (z.im / size).clip(SIGNED_UNIT))


def by_balls(f: Callable[..., acb], reach: int = 2**100) -> Callable[..., Rectangle]:
    """One of Arb's functions, which hold both sides of a cut. Past `reach` it could take ages."""

    def enclosure(*args: Rectangle) -> Rectangle:
        near = all(z.re.magnitude() < reach and z.im.magnitude() < reach for z in args)
        return Rectangle.of(f(*(z.ball() for z in args))) if near else PLANE

    return enclosure
