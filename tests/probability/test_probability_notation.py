"""Each spelling of probability comes out as the one that is printed."""

import pytest

from derivekit_verify.latex import read_step
from derivekit_verify.probability.statements import Statements
from derivekit_verify.problem import pose

COIN = [r"\theta \sim \mathrm{Beta}(a, b)", r"x_n \mid \theta \sim \mathrm{Bern}(\theta)"]
DIE = [
    r"\boldsymbol\theta \sim Dir(\alpha_1, \dots, \alpha_K)",
    r"x_n \sim Cat(\theta), n = 1, \dots, N",
]
PAIR = [r"X, Y \text{ random}"]


def as_read(expression, assume):
    claim, assumptions = read_step(f"{expression} = 0", assume)
    return str(Statements(assumptions, [claim]).elaborate(claim).left)


@pytest.mark.parametrize(
    ("written", "assume", "printed"),
    [
        ("E(X+Y)", PAIR, r"\mathbb{E}[X + Y]"),
        (r"\mathbb{E}\,[XY]", PAIR, r"\mathbb{E}[X Y]"),
        (r"\mathbb{E} X^2", [], r"\mathbb{E}[X^2]"),
        (r"\mathbb{E}|X|", PAIR, r"\mathbb{E}[\lvert X \rvert]"),
        (r"\mathbb{E}_Y[\mathbb{E}_X[X|Y]]", PAIR, r"\mathbb{E}[\mathbb{E}[X \mid Y]]"),
        (r"E_{z \sim q}[\log p(x, z)]", [], r"\mathbb{E}_{q(z)}[\log p(x, z)]"),
        ("Var(aX)", [], r"\operatorname{Var}(a X)"),
        (r"\mathbb{V}[X | Y]", PAIR, r"\operatorname{Var}(X \mid Y)"),
        (r"\Pr((A \cup B)^c \mid C')", [], r"P((A \cup B)^c \mid C^c)"),
        (r"P(\bar A B)", [], r"P(A^c \cap B)"),
        ("f_{X|Y}(u|v)", PAIR, r"p(X = u \mid Y = v)"),
        (r"p_\theta(x | z)", [r"x, z \text{ random}"], r"p(x \mid z, \theta)"),
        (r"D_{KL}(q(z) \| p(z|x))", [], r"\operatorname{KL}(q(z) \,\|\, p(z \mid x))"),
        ("I(X; Y, Z | W)", [], r"I(X; Y, Z \mid W)"),
        ("M_{X+Y}(t)", PAIR, "M_{X + Y}(t)"),
        (r"p(x_t \mid x_{<t})", COIN, r"p(x_t \mid x_{1:t-1})"),
        (r"p(x_1, x_2, \ldots, x_N)", COIN, r"p(x_1, \dots, x_N)"),
        (r"\int p(\theta) d\theta", COIN, r"\int_0^1 p(\theta) \, d\theta"),
        (r"\sum_{x_1} p(x_1)", COIN, r"\sum_{x_1=0}^{1} p(x_1)"),
        (
            r"\int p(x | \theta) d\theta",
            DIE,
            r"\int_{\Delta_K} p(\mathbf{x} \mid \boldsymbol{\theta}) \, d\boldsymbol{\theta}",
        ),
    ],
)
def test_a_spelling_is_read(written, assume, printed):
    assert as_read(written, assume) == printed
    assert as_read(printed, assume) == printed


@pytest.mark.parametrize(
    ("step", "assume", "cause"),
    [
        (r"E(X - \mu)^2 = 1", PAIR, "inside or outside"),
        ("E[A X] = A E[X]", [], "whether A is random"),
        (r"E[\bar X] = \mu", [r"X_i \text{ iid}"], "say what"),
        (r"p(\theta \mid D) = 1", COIN, "neither a variable nor a parameter"),
        ("P(A) = A", [], "no number"),
        ("E[X] = 1", [r"X \sim B(a, b)"], "Beta or binomial"),
        ("E[X] = 1", [r"X \sim \mathrm{Foo}(a)"], "not a distribution"),
        ("E[X] = 1", [r"X \sim N(0)"], "takes the arguments"),
        ("E[X] = 1", [r"X \sim N(0, 1)", r"X \sim N(1, 1)"], "one law"),
        ("E[X] = 1", [r"X \sim N(Y, 1)", r"Y \sim N(X, 1)"], "itself"),
        ("E[x_t] = 0", [r"x_t \sim N(x_{t-1}, 1)"], "first"),
        (r"\frac{d}{dm} E[X] = 0", [*PAIR, "E[X] = m"], "how the law changes"),
        ("E[X] = 1", [*PAIR, r"P(X > t) = e^{-t}"], "at every point"),
    ],
)
def test_what_has_no_one_meaning_is_refused(step, assume, cause):
    with pytest.raises(ValueError, match=cause):
        pose(*read_step(step, assume))
