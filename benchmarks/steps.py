"""Score `derivekit check` on labelled steps, and time it beside SymPy's `simplify`.

Usage: python benchmarks/steps.py [FILE.jsonl ...] [--no-baseline] [--no-scaling]
"""

import argparse
import json
import signal
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import sympy
from measure import cost, derivekit, show, sympy_import

from derivekit_verify.core import terms as t
from derivekit_verify.core.binding import name_of
from derivekit_verify.core.probability import has_quantity
from derivekit_verify.latex import read_step
from derivekit_verify.problem import pose
from derivekit_verify.sympy_bridge import Writing

CAP = 5
DATA = Path(__file__).parent.parent / "tests" / "data"
PASSES = ("proved", "checked")


class Declaring(Writing):
    """Writes each symbol with all that SymPy can be told about it."""

    def __init__(self, problem):
        self.facts = defaultdict(lambda: {"real": True})
        for part in problem.claim.walk():
            if isinstance(part, t.Sum | t.Product):
                self.learn(t.IntegerIn(part.variable, part.lower, part.upper))
        for assumption in problem.assumptions:
            self.learn(assumption)

    def learn(self, fact):
        match fact:
            case t.ForAll(body):
                self.learn(body)
            case t.IntegerIn(t.Symbol() | t.Indexed() as name, lower):
                self.facts[name_of(name)]["integer"] = True
                self.learn(name >= lower)
            case t.Relation("<" | "<=" as op, left, right):
                self.learn(t.Relation(op.replace("<", ">"), right, left))
            case t.Relation(">" | ">=" as op, t.Symbol() | t.Indexed() as name, t.Number(bound)):
                sign = "positive" if bound or op == ">" else "nonnegative"
                self.facts[name_of(name)][sign] = True
            case t.Relation("!=", t.Symbol() | t.Indexed() as name, t.ZERO):
                self.facts[name_of(name)]["nonzero"] = True

    def write(self, term):
        match term:
            case t.Symbol(name):
                return sympy.Symbol(name, **self.facts[name_of(term)])
            case t.Indexed(name, indices):
                family = sympy.IndexedBase(f"{name}_", **self.facts[name_of(term)])
                return family[tuple(map(self.write, indices))]
            case t.Indicator(t.Relation("=", left, right)):
                return sympy.KroneckerDelta(self.write(left), self.write(right))
        return super().write(term)


class OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would sometimes swallow."""


def out_of_time(*_):
    raise OutOfTime


def simplify(step):
    """Whether SymPy confirms the step, and its CPU seconds. Reading the LaTeX is not charged."""
    problem = pose(*read_step(step["latex"], step["assume"]))
    is_equation = isinstance(problem.claim, t.Relation) and problem.claim.op == "="
    if not is_equation or has_quantity(problem.claim):
        return False, 0.0
    left, right = map(Declaring(problem).write, problem.claim.children)
    start = time.process_time()
    signal.signal(signal.SIGPROF, out_of_time)
    signal.setitimer(signal.ITIMER_PROF, CAP)
    try:
        confirmed = sympy.simplify((left - right).doit()) == 0
    except (Exception, OutOfTime):
        confirmed = False
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return confirmed, time.process_time() - start


def check(steps):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "steps.jsonl")
        path.write_text("".join(json.dumps(step) + "\n" for step in steps), encoding="utf-8")
        measured = derivekit("check", path, "--json")
    return json.loads(measured.stdout)["steps"], measured


def score(steps, baseline):
    found, measured = check(steps)
    pairs = list(zip(steps, found, strict=True))
    true = [result["verdict"] for step, result in pairs if step["holds"]]
    false = [result["verdict"] for step, result in pairs if not step["holds"]]
    show("false steps passed", f"{sum(map(PASSES.__contains__, false))} of {len(false)}")
    show("true steps refuted", f"{true.count('refuted')} of {len(true)}")
    show("decided", f"{len(steps) - (true + false).count('undecided')} of {len(steps)}")
    show("true steps proved", f"{true.count('proved')} of {len(true)}")
    show("derivekit check", cost(measured))
    for step, result in pairs:
        if result["verdict"] != ("proved" if step["holds"] else "refuted"):
            show(
                f"  {step['id']} ({step['holds']})", f"{result['verdict']}: {result['reason']:.90}"
            )
    if baseline:
        answers = [(step["holds"], *simplify(step)) for step in steps]
        seconds = sympy_import() + sum(seconds for _, _, seconds in answers)
        show("simplify: true steps confirmed", sum(h and yes for h, yes, _ in answers))
        show("simplify: false steps accepted", sum(yes and not h for h, yes, _ in answers))
        show("simplify", f"{seconds:.1f} s CPU")
        show("derivekit check / simplify", f"{measured.cpu / seconds:.3f}")
    return measured.cpu / len(steps)


def distinct(step, copy):
    """The step with an idle assumption of its own, so that no remembered verdict serves twice."""
    return {**step, "assume": [*step["assume"], rf"\Upsilon > {copy}"]}


def scale(steps):
    hundred = (steps * 100)[:100]
    small = check([distinct(step, 0) for step in hundred])[1]
    large = check([distinct(step, copy) for copy in range(10) for step in hundred])[1]
    show("100 steps", cost(small))
    show("1,000 steps", cost(large))
    show("1,000 steps / 100 steps", f"{large.cpu / small.cpu:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DATA.glob("*.jsonl")))
    parser.add_argument("--no-baseline", action="store_true", help="leave out SymPy, which is slow")
    parser.add_argument("--no-scaling", action="store_true", help="leave out the 1,000 steps")
    options = parser.parse_args()
    show("S, a cold import of SymPy", f"{sympy_import():.2f} s CPU")
    everything, costs = [], []
    for path in options.files:
        print(f"\n{path.name}")
        steps = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        costs.append(score(steps, baseline=not options.no_baseline))
        if len(costs) > 1:
            show(f"a step / one of {options.files[0].name}", f"{costs[-1] / costs[0]:.1f}")
        everything += steps
    if not options.no_scaling:
        print()
        scale(everything)


if __name__ == "__main__":
    main()
