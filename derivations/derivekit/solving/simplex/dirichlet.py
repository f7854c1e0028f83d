"""The Dirichlet posterior of K probabilities, its mode and mean, the evidence and predictive."""

from typing import Any

from derivekit.authoring.writer import Writer
from derivekit.notation.constructors import Eq, gamma, indicator, log
from derivekit.notation.tidy import tidy
from derivekit.solving.algebra.names import decorated
from derivekit.solving.deriving.sections import Formula, Section
from derivekit.solving.simplex.notation import Notation
from derivekit_verify.core.binding import substitute
from derivekit_verify.core.claims import Definition
from derivekit_verify.core.definitions import define
from derivekit_verify.core.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Indexed,
    IntegerIn,
    Product,
    SimplexIntegral,
    Symbol,
    Term,
    Vector,
    for_every,
    times,
)


def bayesian_sections(w: Notation, likelihood: Section) -> list[Section]:
    first = _posterior(w, likelihood)
    return [first, *(each(w, first) for each in (_mode, _mean, _evidence, _predictive))]


def _bayes(w: Notation) -> tuple[Term, ...]:
    """The prior and the likelihood, for any counts."""
    s = w.shares
    assert s.prior
    return (
        *w.sizes,
        for_every(w.k, s.concentration > 0),
        for_every(w.k, IntegerIn(w.counts, ZERO, OO)),
        w.beta,
        Definition(w.prior_name, s.prior),
        define(w.likelihood_name, tidy(w.constant * w.powers(w.counts))),
    )


def _given_the_posterior(w: Notation, least: int = 0) -> tuple[Term, ...]:
    return (*w.sizes, w.for_all(w.updated > least), w.beta)


def _posterior(w: Notation, likelihood: Section) -> Section:
    s, name = w.shares, w.posterior_name
    section = Section(
        "posterior",
        "The posterior",
        f"Find the posterior ${name}$. If it is of a standard family, say which.",
        [likelihood],
    )
    whole = w.likelihood_name * w.prior_name

    def body(d: Writer) -> Any:
        d.say("By Bayes' rule, the posterior is proportional to the likelihood times the prior.")
        c = d.calc(whole)
        apart = w.powers(w.counts) * w.powers(s.concentration - 1)
        c.proportional_to(apart, w.vector, because=f"drop factors without ${w.vector}$")
        c.equals(
            w.powers(s.concentration + w.counts - 1),
            because="add the exponents",
            gap=True,
        )
        d.say(
            "This is the kernel of a Dirichlet distribution, with the counts added to the "
            "prior's parameters:"
        )
        d.define(w.updating)
        d.say(f"Its integral over the simplex is ${w.normaliser}$, where ${w.beta}$. So")
        d.assume(Definition(name, ratio := whole / SimplexIntegral(whole, s.name, s.size)))
        (c := d.calc(name)).equals(ratio, because="Bayes' rule")
        return c.equals(w.density, because="the Dirichlet integral")

    section.write(body, (*_bayes(w), *w.on_the_simplex, *_data_in_the_constant(w)))
    section.formulas.append(
        Formula(
            "posterior",
            None,
            name,
            w.density,
            family="Dirichlet",
            hyperparameters={"concentration": w.updated},
        )
    )
    return section


def _data_in_the_constant(w: Notation) -> list[Term]:
    if w.constant == ONE:
        return []
    *whole, counts, _ = w.support()
    return [*whole, for_every(w.n, w.observed(counts))]


def _mode(w: Notation, posterior: Section) -> Section:
    hat = Indexed(decorated(Symbol(w.theta.name), "hat", r"\mathrm{MAP}"), (w.k,))
    value = (w.updated - 1) / (w.strength - w.shares.size)
    section = Section(
        "map",
        "The posterior mode",
        f"Find the posterior mode (the MAP estimate) of ${w.vector}$.",
        [posterior],
    )

    def body(d: Writer) -> Any:
        name = Apply("g", (w.vector,))
        d.assume(define(name, log(w.powers(w.updated - 1))), define(hat, value))
        d.say(f"Assume that every ${w.updated > 1}$. The log of the kernel is")
        (c := d.calc(name)).equals(log(w.powers(w.updated - 1)), because=f"definition of ${name}$")
        c.equals(w.added((w.updated - 1) * log(w.theta)), because="laws of logarithms", gap=True)
        d.say(
            f"This is the log-likelihood again, with ${w.updated - 1}$ in the place of "
            f"${w.counts}$. So"
        )
        return d.maximum(name, at={w.theta: hat})

    section.write(body, (*_given_the_posterior(w, 1), *w.on_the_simplex))
    section.formulas.append(Formula("map", None, hat, value, (w.for_all(w.updated > 1),)))
    return section


def _mean(w: Notation, posterior: Section) -> Section:
    s, j = w.shares, w.j
    name = Apply(r"\mathbb{E}", (w.at_j(w.theta),), (w.data,), brackets="[]")
    section = Section(
        "posterior_mean",
        "The posterior mean",
        f"Find the posterior mean ${name}$.",
        [posterior],
    )
    raised = w.updated + indicator(Eq(w.k, j))

    def body(d: Writer) -> Any:
        d.say(f"The factor ${w.at_j(w.theta)}$ raises one exponent by one.")
        d.assume(
            Definition(
                name,
                whole := SimplexIntegral(w.at_j(w.theta) * w.density, s.name, s.size),
            )
        )
        c = d.calc(name)
        c.equals(whole)
        c.equals(
            1 / w.normaliser * SimplexIntegral(w.powers(raised - 1), s.name, s.size),
            because="collect the kernel",
        )
        above = s.over_k(Product, gamma(raised))
        c.equals(
            1 / w.normaliser * (above / gamma(w.added(w.updated) + 1)),
            because="the Dirichlet integral",
            gap=True,
        )
        return c.equals(
            w.at_j(w.updated) / w.added(w.updated),
            because=r"$\Gamma(z + 1) = z \Gamma(z)$",
            gap=True,
        )

    section.write(body, (*_given_the_posterior(w), IntegerIn(j, ONE, s.size)))
    symbol = Apply(r"\mathbb{E}", (w.theta,), (w.data,), brackets="[]")
    section.formulas.append(Formula("posterior_mean", None, symbol, w.updated / w.strength))
    return section


def _evidence(w: Notation, posterior: Section) -> Section:
    s, name = w.shares, Apply(w.letter, (w.data,))
    section = Section(
        "evidence",
        "The evidence",
        f"Find the evidence (the marginal likelihood) ${name}$.",
        [posterior],
    )
    value = tidy(times(s.prior_factor, w.normaliser, w.constant))

    def body(d: Writer) -> Any:
        d.say("Integrate the likelihood times the prior, this time keeping the constant factors.")
        d.assume(
            Definition(
                name,
                whole := SimplexIntegral(w.likelihood_name * w.prior_name, s.name, s.size),
            )
        )
        c = d.calc(name)
        c.equals(whole)
        kernel = SimplexIntegral(w.powers(w.updated - 1), s.name, s.size)
        c.equals(
            tidy(times(s.prior_factor, w.constant, kernel)),
            because="collect the kernel; constants come out",
        )
        return c.equals(value, because="the Dirichlet integral", gap=True)

    section.write(body, (*_bayes(w), w.updating, *_data_in_the_constant(w)))
    section.formulas.append(Formula("evidence", None, name, value))
    return section


def _predictive(w: Notation, posterior: Section) -> Section:
    s = w.shares
    x: Term = Symbol(s.data) if s.trials is None else Vector(s.data)
    name = Apply(w.letter, (x,), (w.data,))
    question = f"Find the posterior predictive distribution ${name}$ of a new observation ${x}$."
    section = Section("predictive", "The posterior predictive", question, [posterior])
    value = substitute(w.updated, {w.k: x}) / w.added(w.updated) if s.trials is None else None
    value = value or tidy(s.factor * (Apply("B", (Vector(w.updated.name) + x,)) / w.normaliser))

    def body(d: Writer) -> Any:
        d.say(f"Average the probability of a new ${x}$ over the posterior.")
        one = Indexed(s.name, (x,)) if s.trials is None else s.density
        d.assume(Definition(name, whole := SimplexIntegral(one * w.posterior_name, s.name, s.size)))
        c = d.calc(name)
        c.equals(whole)
        if s.trials is None:
            return c.equals(value, because="the posterior mean", gap=True)
        kernel = SimplexIntegral(w.powers(w.updated + s.exponent - 1), s.name, s.size)
        c.equals(
            tidy(times(s.factor, 1 / w.normaliser, kernel)),
            because="collect the kernel; constants come out",
        )
        return c.equals(value, because="the Dirichlet integral", gap=True)

    section.write(
        body,
        (
            *_given_the_posterior(w),
            *w.support(),
            Definition(w.posterior_name, w.density),
        ),
    )
    section.formulas.append(Formula("predictive", None, name, value))
    return section
