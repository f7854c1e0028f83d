"""The exact route by itself, where no sample can save it from a false proof."""

import itertools
import random
from fractions import Fraction
from pathlib import Path

import pytest

from derivekit_verify import exact
from derivekit_verify.latex import read_step
from derivekit_verify.problem import pose
from derivekit_verify.verdicts import Proof


def steps(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def answer(line):
    claim, _, assumed = line.partition(";;")
    return exact.prove(pose(*read_step(claim, [x for x in assumed.split("; ") if x.strip()])))


@pytest.mark.parametrize("line", steps("true_steps.txt"))
def test_a_true_step_is_proved(line):
    assert isinstance(answer(line), Proof)


@pytest.mark.parametrize("line", steps("false_steps.txt"))
def test_a_false_step_is_not_proved(line):
    found = answer(line)
    assert not isinstance(found, Proof)
    assert "bug in derivekit" not in found.reason


NAMES = "WXYZ"


def random_network(rng):
    """Binary variables with random parents: their declarations, and a joint law that has them."""
    parents = {x: [y for y in NAMES[:i] if rng.random() < 0.45] for i, x in enumerate(NAMES)}
    stated = [r"W, X, Y, Z \text{ random}"]
    for place, name in enumerate(NAMES):
        if others := [each for each in NAMES[:place] if each not in parents[name]]:
            given = rf" \mid {', '.join(parents[name])}" * bool(parents[name])
            stated.append(rf"{name} \perp {', '.join(others)}{given}")
    chances, joint = {}, {}
    for values in itertools.product((0, 1), repeat=len(NAMES)):
        at = dict(zip(NAMES, values, strict=True))
        joint[values] = Fraction(1)
        for name in NAMES:
            row = (name, *(at[each] for each in parents[name]))
            chance = chances.setdefault(row, Fraction(rng.randint(1, 100), 101))
            joint[values] *= chance if at[name] else 1 - chance
    return stated, joint


def are_independent(joint, one, other, given):
    def marginal(names, at):
        places = [NAMES.index(each) for each in names]
        return sum(p for values, p in joint.items() if all(values[i] == at[i] for i in places))

    return all(
        marginal([one, other, *given], at) * marginal(given, at)
        == marginal([one, *given], at) * marginal([other, *given], at)
        for at in joint
    )


@pytest.mark.parametrize("seed", range(14))
def test_an_independence_is_proved_just_where_a_random_law_has_it(seed):
    rng = random.Random(seed)
    stated, joint = random_network(rng)
    one, other, *rest = rng.sample(NAMES, len(NAMES))
    given = rest[: rng.randrange(3)]
    behind = rf" \mid {', '.join(given)}" * bool(given)
    claims = (
        f"I({one}; {other}{behind}) = 0",
        f"Cov({one}, {other}{behind}) = 0",
        f"p({one}, {other}{behind}) = p({one}{behind}) p({other}{behind})",
    )
    proved = [isinstance(exact.prove(pose(*read_step(each, stated))), Proof) for each in claims]
    assert proved == [are_independent(joint, one, other, given)] * len(claims)
