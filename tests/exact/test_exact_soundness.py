"""Whatever the exact route proves, the numeric route must not refute."""

import random
from dataclasses import replace

import pytest
from exact_helpers import lines_of, parsed

from derivekit_verify import exact, numeric
from derivekit_verify.core import terms as t
from derivekit_verify.latex import read_step
from derivekit_verify.problem import pose
from derivekit_verify.verdicts import Counterexample, Proof

pytestmark = pytest.mark.usefixtures("unprobed")
SLIPS = (
    lambda x: x + 1,
    lambda x: x - 1,
    lambda x: -x,
    lambda x: x * 2,
    abs,
    lambda x: t.Function("sqrt", (x,)) ** 2,
    lambda x: x * x / x,
)


def slipped(claim, chance):
    """The claim with one free variable or number altered in some of its places."""
    bound = {part.variable for part in claim.walk() if isinstance(part, t.Binder | t.Derivative)}
    leaves = [p for p in claim.walk() if isinstance(p, t.Symbol | t.Number | t.Indexed)]
    target = chance.choice([leaf for leaf in leaves if leaf not in bound] or [t.ONE])
    slip = chance.choice(SLIPS)

    def altered(term):
        return slip(term) if term == target and chance.random() < 0.6 else term.map(altered)

    return altered(claim)


def weakened(condition):
    match condition:
        case t.ForAll(body):
            return replace(condition, body=weakened(body))
        case t.Relation("<" | ">" as op):
            return replace(condition, op=op + "=")
        case t.Relation(op, _, right):
            return replace(condition, right=right + (1 if op == "<=" else -1))
    return t.ZERO < t.ONE


def is_sound(claim, assumptions):
    """None if there is no proof to test."""
    problem = pose(claim, assumptions)
    if not isinstance(exact.prove(problem, briefly=True), Proof):
        return None
    return not isinstance(numeric.sample(problem), Counterexample)


@pytest.mark.parametrize("seed", range(2))
def test_altered_steps(seed):
    chance, tested = random.Random(seed), 0
    for line in chance.sample(lines_of("true_steps.txt"), 40):
        claim, assumptions = parsed(line)
        if assumptions and chance.random() < 0.5:
            place = chance.randrange(len(assumptions))
            assumptions = [weakened(a) if i == place else a for i, a in enumerate(assumptions)]
        else:
            claim = slipped(claim, chance)
        sound = is_sound(claim, assumptions)
        assert sound is not False, f"{claim} given {[str(each) for each in assumptions]}"
        tested += bool(sound)
    assert tested


# Laws as students use them, each true only under conditions. A and C stand for formulas in the
# variables, and P and Q for formulas that may also hold the index k or the variable t.
CARELESS_LAWS = (
    r"\ln(<A> <C>) = \ln<A> + \ln<C>",
    r"\ln(<A>^{<C>}) = <C> \ln<A>",
    r"(<A> <C>)^{<B>} = <A>^{<B>} <C>^{<B>}",
    r"(<A>^{<B>})^{<C>} = <A>^{<B> <C>}",
    r"<A>^{<B> + <C>} = <A>^{<B>} <A>^{<C>}",
    r"\frac{<A> <C>}{<A>} = <C>",
    r"\sqrt{<A>^2} = <A>",
    r"<A> \ge <C>",
    r"<A> + <B> > 0",
    r"<A> \ne 0",
    r"\Gamma(<A> + 1) = <A> \cdot \Gamma(<A>)",
    r"\binom{<A>}{n} = \frac{<A>!}{n! \cdot (<A> - n)!}",
    r"\sum_{k=1}^{n} <P> = \sum_{k=1}^{m} <P> + \sum_{k=m+1}^{n} <P>",
    r"\sum_{k=1}^{n} [k = m] \cdot <P> = \left. <P> \right|_{k=m}",
    r"\sum_{k=1}^{n} <A> \cdot <P> = <A> \cdot \sum_{k=1}^{n} <P>",
    r"\sum_{k=m}^{n} <A> = (n - m + 1) \cdot <A>",
    r"\sum_{k=1}^{n} <P> > 0",
    r"\sum_{k=1}^{n} <P> \ge \left. <P> \right|_{k=m}",
    r"\prod_{k=1}^{n} <P>^{<A>} = (\prod_{k=1}^{n} <P>)^{<A>}",
    r"\prod_{k=1}^{n} <A>^{<P>} = <A>^{\sum_{k=1}^{n} <P>}",
    r"\ln \prod_{k=1}^{n} <P> = \sum_{k=1}^{n} \ln<P>",
    r"\sum_{k=0}^{\infty} <A>^k = \frac{1}{1 - <A>}",
    r"\int_{x}^{y} \frac{d}{dt} (t + <Q>) \, dt = \left[ t + <Q> \right]_{t=x}^{y}",
    r"\int_0^1 <Q> \, dt - \int_0^1 <Q> \, dt = 0",
    r"\int_0^\infty <Q> \cdot e^{-t} \, dt < \infty",
    r"\lim_{t \to x} <Q> = \left. <Q> \right|_{t=x}",
    r"\lim_{t \to \infty} \frac{<Q>}{t} = 0",
    r"\frac{d}{dx} |x + <A>| = \frac{d}{dx} (x + <A>)",
    r"0 \cdot \frac{d}{dx} (x + <A>) = 0 \cdot <A>",
)
SHAPES = (
    *("(@ + @)", "(@ - @)", r"(@ \cdot @)", r"(\frac{@}{@})", "(@^{@})", "(@^2)", "(e^{@})"),
    *(r"(\ln@)", r"(\sqrt{@})", r"(\left|@\right|)", r"(\max(@, @))", r"(\mathbb{1}[@ > @])"),
)
DOMAINS = {
    "x": ("x > 0", r"x \ge 0", "0 < x < 1", r"x \ne 0", "x < 0", r"0 \le x \le 1", "x < y"),
    "y": ("y > 0", r"y \ge 1", "x + y = 1", r"y \in \{0, 1\}", "y > -1"),
    "n": (r"n \in \{0, 1, \dots\}", r"n \in \{1, 2, \dots\}", r"n \in \mathbb{Z}"),
    "m": (r"m \in \{1, \dots, n\}", r"m \in \{0, \dots, n\}", r"m \in \{1, 2, \dots\}"),
    "a": ("a_k > 0", r"a_k \ge 0", r"a_k \ne 0", r"a_k \in \{0, 1\}", "a_k < 1"),
}


def formula(chance, leaves, depth):
    if not depth or chance.random() < 0.25:
        return f"({chance.choice(leaves)})"
    first, *rest = chance.choice(SHAPES).split("@")
    return first + "".join(formula(chance, leaves, depth - 1) + part for part in rest)


def careless_step(chance):
    text, plain = chance.choice(CARELESS_LAWS), ["x", "y", "n", "1", "2", "0.5", "-1"]
    extras = {"A": [], "B": [], "C": [], "P": ["a_k", "a_k", "k"] * 2, "Q": ["t"] * 6}
    for name, extra in extras.items():
        text = text.replace(f"<{name}>", formula(chance, plain + extra, chance.randint(1, 2)))
    return text, [chance.choice(options) for options in DOMAINS.values()]


@pytest.mark.parametrize("seed", range(2))
def test_careless_laws(seed):
    chance, tested = random.Random(seed), 0
    for _ in range(60):
        text, assumptions = careless_step(chance)
        sound = is_sound(*read_step(text, assumptions))
        assert sound is not False, f"{text} given {assumptions}"
        tested += bool(sound)
    assert tested
