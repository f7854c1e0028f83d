"""Random identities must hold, and the same identities slightly spoilt must not."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from derivekit_verify import exact, numeric
from derivekit_verify.core.binding import substitute
from derivekit_verify.core.terms import (
    ONE,
    ZERO,
    Derivative,
    Function,
    Indexed,
    Integral,
    Product,
    Relation,
    Sum,
    Symbol,
    as_term,
)
from derivekit_verify.problem import pose
from derivekit_verify.verdicts import Counterexample, Held, Proof

x, y, k, N = map(Symbol, "xykN")
a_k = Indexed("a", (k,))
ASSUMED = (N >= ZERO, y > ZERO)


def call(name, *args):
    return Function(name, args)


def terms(*leaves):
    """Terms that have a value everywhere."""
    return st.recursive(
        st.sampled_from([*leaves, as_term(2), as_term(Fraction(1, 3))]),
        lambda inner: st.one_of(
            st.builds(lambda u, v: u + v, inner, inner),
            st.builds(lambda u, v: u - v, inner, inner),
            st.builds(lambda u, v: u * v, inner, inner),
            st.builds(lambda u, v: u / (1 + v**2), inner, inner),
            st.builds(lambda u: call("log", 2 + u**2), inner),
            st.builds(lambda u: call("atan", u), inner),
        ),
        max_leaves=4,
    )


plain, indexed = terms(x, y), terms(x, k, a_k)
identities = st.one_of(
    st.builds(lambda u, v: ((u + v) ** 2, u**2 + 2 * u * v + v**2), plain, plain),
    st.builds(lambda u, v: (call("exp", u + v), call("exp", u) * call("exp", v)), plain, plain),
    st.builds(lambda u: (call("gamma", y + u**2 + 1), (y + u**2) * call("gamma", y + u**2)), plain),
    st.builds(lambda u, v: (Sum(u * v, k, ONE, N), u * Sum(v, k, ONE, N)), plain, indexed),
    st.builds(
        lambda u: (Sum(u, k, ONE, N + 1), Sum(u, k, ONE, N) + substitute(u, {k: N + 1})), indexed
    ),
    st.builds(
        lambda u: (
            call("log", Product(1 + u**2, k, ONE, N)),
            Sum(call("log", 1 + u**2), k, ONE, N),
        ),
        indexed,
    ),
    st.builds(
        lambda u, v: (Derivative(u * v, x), Derivative(u, x) * v + u * Derivative(v, x)),
        plain,
        plain,
    ),
)
slips = st.sampled_from(
    [
        lambda side: side + as_term(Fraction(1, 10**20)),
        lambda side: side + x / 1000,
        lambda side: side + (N - 1) * (N - 2) * (N - 3) * (N - 4) * N * Sum(ONE, k, ONE, N),
        lambda side: side * (x - 2 * y) / (x - 2 * y),
        lambda side: side + call("max", x - 700, ZERO),
    ]
)


@given(identities)
def test_identities_hold(sides):
    assert isinstance(numeric.sample(pose(Relation("=", *sides), ASSUMED)), Held)


@given(identities, slips)
def test_near_identities_are_refuted_and_never_proved(sides, slip):
    problem = pose(Relation("=", sides[0], slip(sides[1])), ASSUMED)
    assert isinstance(numeric.sample(problem), Counterexample)
    assert not isinstance(exact.prove(problem, frozenset()), Proof)


@given(plain, plain)
def test_the_routes_never_disagree(left, right):
    problem = pose(Relation("=", left, right), ASSUMED)
    proved = isinstance(exact.prove(problem, frozenset()), Proof)
    assert not (proved and isinstance(numeric.sample(problem), Counterexample))


@settings(max_examples=15)
@given(plain)
def test_the_integral_of_a_derivative(u):
    change = substitute(u, {x: y}) - substitute(u, {x: ZERO}) + y
    claim = Relation("=", Integral(Derivative(u, x) + 1, x, ZERO, y), change)
    assert isinstance(numeric.sample(pose(claim, ASSUMED)), Held)
