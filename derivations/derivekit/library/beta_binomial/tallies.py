"""How often each word occurs among the first t tokens."""

from derivekit import Sum, Writer, definition, derivation, indices, sequence
from derivekit.library.beta_binomial.model import t, x

m = indices("m")
noes, yeses = sequence("a b")
TALLIES = (
    definition(noes[t], Sum(x[m], (m, 1, t))),
    definition(yeses[t], Sum(1 - x[m], (m, 1, t))),
)


@derivation("The counts so far")
def tallies(d: Writer) -> object:
    d.say("Among the first $t$ tokens, count “no” and “yes”:")
    return tuple(d.define(each) for each in TALLIES)
