"""A mistake in using the API names the author's own line."""

import inspect

import pytest

import derivekit as dk
from derivekit import Eq, Sum, derivation, log

x, y = dk.positive("x y")
N = dk.integer("N", at_least=1)
k = dk.indices("k")
t = dk.sequence("t", above=0)

MISTAKES = {
    "Eq(a, b) rather than a == b": lambda d: d.suppose(x == y),
    "starts from an expression": lambda d: d.calc(Eq(x, y)),
    "only the next right-hand side": lambda d: d.calc(x).equals(Eq(x, y)),
    "call the rule": lambda d: d.calc(log(x * y)).by(dk.expand_log),
    "is not a rule": lambda d: d.calc(x).by(x + 0),
    "(variable, lower, upper)": lambda d: d.calc(Sum(t[k], (k, 1))),
    "needs limits": lambda d: d.calc(Sum(t[k], k)),
    "takes 1 argument": lambda d: d.calc(dk.gamma(x, y)),
    "not a part of the line": lambda d: d.calc(x).by(dk.expand(), on=y),
    "has no definition": lambda d: d.calc(x).by(dk.unfold(x)),
    "two conditions": lambda d: d.assume(0 < x < 1),
    "column": lambda d: d.calc(r"\frac{x}{\nonsense}"),
    "would both print as x": lambda d: d.calc(x + dk.real("x", below=0)),
    "a reader would connect it with t_k": lambda d: d.calc(dk.real("t_1") + t[k]).equals(0),
    "before the first step": lambda d: (d.calc(x).equals(x + 0), d.define(x, y)),
    "already defined": lambda d: (d.define(x, y), d.define(x, 2 * y)),
    "no step yet": lambda d: d.calc(x).equals(x, using=d.calc(y)),
    "needs one solution": lambda d: d.suppose("r^2 = 4").by(dk.solve_for("r")),
    "the k that varies": lambda d: d.calc(Sum(dk.real("z_k"), (k, 1, N))).equals(0),
    "with the constant": lambda d: d.calc(dk.real("pi")).equals(dk.pi),
    "needs its conclude()": lambda d: d.calc(N**3).equals(N, using=d.induct(N < 2, N).hypothesis),
    "the variables that were named": lambda d: d.calc(x).proportional_to(1, y),
    "AttributeError": lambda d: d.clac(x),
}


@pytest.mark.parametrize(("cause", "body"), MISTAKES.items(), ids=list(MISTAKES))
def test_the_error_points_at_the_authors_line(cause, body):
    with pytest.raises(dk.InputError) as raised:
        derivation("Mistaken")(body).check()
    assert cause in raised.value.cause
    assert raised.value.source == (__file__, body.__code__.co_firstlineno)


def test_a_wrong_step_remembers_its_line():
    @derivation("Wrong")
    def wrong(d):
        c = d.calc(log(x * y))
        c.equals(log(x) * log(y))

    [(step, verdict)] = wrong.check().verdicts
    assert step.source.line == inspect.currentframe().f_lineno - 3
    assert verdict.counterexample.left != verdict.counterexample.right


def test_latex_lines_use_the_variables_of_the_file():
    @derivation("In LaTeX")
    def in_latex(d):
        d.calc(r"\log \prod_{k=1}^{N} x t_k").equals(r"N \log x + \sum_{k=1}^{N} \log t_k")

    assert in_latex.check().status == "proved"
    assert r"\begin{aligned}" in in_latex._repr_markdown_()


def test_a_derivation_without_steps_is_no_pass():
    assert not derivation("Empty")(lambda d: d.say("Obvious.")).check()
