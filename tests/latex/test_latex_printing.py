from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivekit_verify.catalogue.functions import FUNCTIONS
from derivekit_verify.core import terms as t
from derivekit_verify.latex import ReadError, read, read_step, to_latex

SYMBOLS = [t.Symbol(name) for name in ("a", "d", "f", "x", r"\theta", r"\bar{x}", "y'", r"\psi")]
INDICES = [t.Symbol("i"), t.Symbol("k")]
N = t.Symbol("N")
leaves = st.one_of(
    st.sampled_from([*SYMBOLS, *INDICES, t.PI, t.E, *map(t.as_term, (1, 2, 10, 0.25))]),
    st.sampled_from([t.Indexed("z", (i,)) for i in (*INDICES, N - 1, t.ONE)]),
    st.just(t.Indexed("w", tuple(INDICES))),
)
UNARY = [name for name, each in FUNCTIONS.items() if 1 in each.arities and name != "digamma"]


def larger(terms):
    several = st.lists(terms, min_size=2, max_size=3).map(tuple)
    pair = st.tuples(terms, terms)
    index, x = st.sampled_from(INDICES), st.just(t.Symbol("x"))
    relation = st.builds(t.Relation, st.sampled_from(["=", "<", ">=", "!="]), terms, terms)
    return st.one_of(
        st.builds(t.Add, several),
        st.builds(t.Mul, several),
        st.builds(t.Mul, several),
        st.builds(t.Neg, terms),
        st.builds(t.Div, terms, terms),
        st.builds(t.Pow, terms, terms),
        st.builds(t.Function, st.sampled_from(["log", "exp", *UNARY]), st.tuples(terms)),
        st.builds(t.Function, st.just("log"), st.tuples(terms)),
        st.builds(t.Function, st.sampled_from(["root", "max", "beta", "binomial", "log"]), pair),
        st.builds(t.Apply, st.just("g"), st.tuples(terms)),
        st.builds(t.Sum, terms, index, terms, terms),
        st.builds(t.Product, terms, index, st.just(t.ONE), st.just(N)),
        st.builds(t.Extreme, terms, index, st.just(t.ONE), st.just(N), st.just("max")),
        st.builds(t.Integral, terms, x, terms, st.just(t.OO)),
        st.builds(t.Boundary, terms, x, st.just(t.ZERO), terms),
        st.builds(t.Limit, terms, x, terms, st.sampled_from(["", "+"])),
        st.builds(t.At, terms, x, terms),
        st.builds(t.Derivative, terms, x, st.integers(1, 2), st.booleans()),
        st.builds(t.Indicator, relation),
        st.builds(t.Cases, pair, st.tuples(relation)),
    )


trees = st.recursive(leaves, larger, max_leaves=12)


def meaning(term):
    """Forget only what LaTeX does not show: how a product is grouped, and which e^x it is."""
    term = term.map(meaning)
    if isinstance(term, t.Pow) and term.base == t.E:
        return t.Function("exp", (term.exponent,))
    if isinstance(term, t.Mul):
        parts = (f.factors if isinstance(f, t.Mul) else (f,) for f in term.factors)
        return t.Mul(tuple(factor for part in parts for factor in part))
    return term


@settings(max_examples=200)
@given(trees)
def test_what_is_printed_reads_back(term):
    assert meaning(read(to_latex(term))) == meaning(term), to_latex(term)


_PIECES = (
    r"( ) { } [ ] | ^ _ , & \\ . ' ! = < - 1 d \left \right \frac \sum \int \dots \in \text "
    r"\mathrm \mathbb \{ \} \partial \lim \to \log \forall \propto \bar \begin{cases} "
    r"\end{cases} ² ̂ $ \choose \implies \quad ; \mid "
)
PIECES = _PIECES.split(" ")


@settings(max_examples=200)
@given(trees, st.lists(st.tuples(st.integers(0, 200), st.integers(0, 4), st.sampled_from(PIECES))))
def test_mangled_input_is_read_or_refused(term, edits):
    text = to_latex(term) + " = 1"
    for place, length, piece in edits[:4]:
        place %= len(text) + 1
        text = text[:place] + piece + " " + text[place + length :]
    with suppress(ReadError):
        to_latex(read_step(text, [text])[0])


@pytest.mark.parametrize(
    "text",
    [
        r"N_k \log \theta_k - (x_n - \mu)^2",
        r"a - (b + c) - (-d)",
        r"2 \cdot 3 + 2 \cdot \frac{x}{y}",
        r"\left( \sum_{i=1}^{N} x_i \right) y",
        r"\int_0^{\infty} e^{-u} u^{x-1} \, du",
        r"\exp\left( -\frac{(x - \mu)^2}{2 \sigma^2} \right)",
        r"2 (\log x) y^{1/2}",
        r"\prod_{k=1}^{K} \theta_k^{[x_n = k]}",
        r"p(x \mid \boldsymbol{\theta}) \propto x",
        r"\frac{\partial^2}{\partial x^2} f(x)",
        r"\int_{\Delta_K} \theta_1 \, d\boldsymbol{\theta}",
        r"\theta_k > 0, \quad k = 1, \dots, K",
        r"0 < x \le 1",
        r"x_j^{(i)} + \mu_{\mathrm{ML},k}",
    ],
)
def test_textbook_lines_print_as_written(text):
    assert to_latex(read(text)) == text


def test_a_name_with_a_power_is_bracketed_under_another():
    assert to_latex(t.Symbol(r"\hat{\sigma}^2") ** 2) == r"(\hat{\sigma}^2)^2"


def test_an_unknown_node_raises():
    with pytest.raises(TypeError, match="Ranged"):
        to_latex(t.Ranged(N, N, N, N))


def test_a_derivative_of_a_value_at_a_point_is_not_the_derivative_at_that_point():
    x = t.Symbol("x")
    printed = to_latex(t.Derivative(t.At(x**2, x, N), x, partial=False))
    assert printed == r"\frac{d}{dx} \left( \left. x^2 \right|_{x=N} \right)"
