"""How often each word occurs among the first t tokens."""

from derivekit import Sum, Writer, definition, derivation, fold, indices, sequence, split, unfold
from derivekit.library.beta_binomial.model import t, x

m = indices("m")
noes, yeses = sequence("a b")
TALLIES = (
    definition(noes[t], Sum(x[m], (m, 1, t))),
    definition(yeses[t], Sum(1 - x[m], (m, 1, t))),
)


@derivation("The counts so far")
def tallies(d: Writer) -> object:
    d.assume(t >= 0)
    d.say(r"For $t \ge 0$, count “no” and “yes” among the first $t$ tokens.")
    no, yes = (d.define(each) for each in TALLIES)
    return no, d.calc(yes).by(unfold(), split(), fold(noes), because="split the sum")
