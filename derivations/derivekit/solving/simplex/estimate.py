"""The likelihood of K probabilities, and its maximum by a Lagrange multiplier."""

from typing import Any

from derivekit.authoring.writer import Writer
from derivekit.notation.constructors import Derivative, Eq, log
from derivekit.notation.tidy import tidy
from derivekit.rules.derivatives import differentiate
from derivekit.rules.equations import sum_both_sides
from derivekit.solving.algebra.names import decorated
from derivekit.solving.deriving.sections import Formula, Section
from derivekit.solving.simplex.notation import Notation
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.definitions import define
from derivekit_verify.core.terms import (
    ONE,
    Apply,
    Indexed,
    IntegerIn,
    Product,
    Symbol,
)


def likelihood(w: Notation) -> Section:
    s, name = w.shares, w.likelihood_name
    section = Section(
        "likelihood",
        "The likelihood",
        f"Write down the likelihood ${name}$, and find statistics that are sufficient for "
        f"${w.vector}$.",
    )

    def body(d: Writer) -> Any:
        d.say("The observations are independent, so their probabilities multiply.")
        d.assume(
            w.counting,
            define(name, whole := Product(w.observed(s.density), w.n, ONE, w.size)),
        )
        c = d.calc(name)
        c.equals(whole, because="the model")
        c.equals(
            tidy(w.constant * w.powers(w.counting.body)),
            because="swap the products; add the exponents",
        )
        c.equals(
            tidy(w.constant * w.powers(w.counts)),
            because=f"definition of ${w.counts}$",
            gap=True,
        )
        named = f", which we call ${w.total}$" * (w.total != w.size)
        d.say(
            f"The factors that involve ${w.vector}$ depend on the data only through the "
            f"counts ${w.counts}$, "
            "so they are sufficient, by the factorisation theorem. They have a fixed "
            f"total{named}:"
        )
        d.calc(w.added(w.counts)).equals(tidy(w.size * (s.trials or ONE)), because="swap the sums")
        return c

    section.write(body, w.standing)
    return section


def estimate(w: Notation, premise: Section) -> Section:
    k, theta, counts, total, nu = w.k, w.theta, w.counts, w.total, w.multiplier
    name, limits = Apply(r"\ell", (w.vector,)), (k, 1, w.shares.size)
    hat = Indexed(decorated(Symbol(theta.name), "hat"), (k,))
    question = (
        f"Find the log-likelihood and the maximum-likelihood estimate of ${w.vector}$. "
        "Explain why it is a maximum."
    )
    section = Section("mle", "The maximum-likelihood estimate", question, [premise])
    positive = w.for_all(counts > 0)

    def body(d: Writer) -> Any:
        d.say(
            f"Assume that every ${counts > 0}$. Take "
            f"logs{', leaving out the constant factor' * (w.constant != ONE)}:"
        )
        d.assume(define(name, log(w.powers(counts))), define(hat, counts / total))
        objective = w.added(counts * log(theta))
        c = d.calc(name)
        c.equals(log(w.powers(counts)), because=f"definition of ${name}$")
        c.equals(objective, because="laws of logarithms", gap=True)
        d.say(
            "The probabilities must add up to one, so attach that constraint with a "
            f"multiplier ${nu}$."
        )
        d.assume(IntegerIn(w.j, ONE, w.shares.size))
        lagrangian = objective + nu * (1 - w.added(theta))
        d.calc(Derivative(lagrangian, w.at_j(theta))).by(differentiate(), gap=True)
        d.say("Set every one of these to zero.")
        e = d.suppose(Eq(counts / theta - nu, 0), limits, because="a stationary point")
        cleared = e.gives(Eq(counts, nu * theta), because=f"multiply by ${theta}$")
        e.by(sum_both_sides())
        e.gives(Eq(total, nu), because="the probabilities add up to one", gap=True)
        e.gives(
            Eq(theta, counts / total),
            limits,
            because=f"put ${nu} = {total}$ back",
            using=cleared,
        )
        d.say("Each logarithm is concave and the constraint is linear, so this is the maximum:")
        return d.maximum(name, at={theta: hat})

    section.write(
        body,
        (*w.sizes, *w.on_the_simplex, positive, Definition(total, w.added(counts))),
    )
    section.formulas.append(Formula("mle", None, hat, counts / total, (positive,)))
    return section
