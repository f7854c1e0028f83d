"""Wherever the ones stand in a sequence of zeros and ones, the counts before them are 0, 1, …"""

from derivekit import Eq, Product, Sum, Writer, cite, derivation, indices, peel, positive, sequence
from derivekit.library.beta_binomial.model import N, rising

s = positive("s")
m, t = indices("m t")
y = sequence("y", integer=True, between=(0, 1))
ones = sequence("c")


@derivation("A product over running counts")
def rising_counts(d: Writer) -> None:
    d.say(r"Let $s > 0$, take any sequence $y_t \in \{0, 1\}$, and count its ones:")
    d.define(ones[t], Sum(y[m], (m, 1, t)))
    claim = Eq(Product((ones[t - 1] + s) ** y[t], (t, 1, N)), rising(s, ones[N]))
    proof = d.induct(claim, on=N)

    d.say(
        "Wherever the ones stand, the counts before them run through $0, 1, 2$, and so on. So we "
        f"claim that $${claim}.$$ We prove it by induction, starting from $N = 0$."
    )
    proof.base().equals(1, because="both products are empty")

    d.say("If $y_{N+1} = 0$, the new factor is $1$. If $y_{N+1} = 1$, it is the next in the run.")
    c = proof.step()
    c.by(peel("last"), because="separate the last factor")
    c.by(cite(proof.hypothesis))
    c.equals(rising(s, ones[N + 1]), because="$c_{N+1} = c_N + y_{N+1}$, in either case", gap=True)
    proof.conclude()
