"""The log of prior times Gaussian density, by which a classifier ranks the classes."""

from derivekit import (
    Categorical,
    Eq,
    Normal,
    Writer,
    definition,
    densities,
    derivation,
    expand_log,
    follows,
    function,
    integer,
    log,
    model,
    product_rule,
    real,
    sequence,
    simplex,
    unfold,
)

c = integer("c", between=(1, 2))
x, y = real("x y")
mu, g = sequence("mu g")
variance = sequence("sigma^2", above=0)
prior = simplex("P", 2)
p = function("p")

TWO_CLASSES = model(follows(y, Categorical(prior)), follows(x, Normal(mu[y], variance[y]), given=y))
score = definition(g[c], log(p(x, Eq(y, c))))


@derivation("The score of a Gaussian class")
def gaussian_score(d: Writer) -> None:
    d.assume(TWO_CLASSES)
    d.say(
        f"With priors $P_c$, the model of a label and a measurement is $${TWO_CLASSES}.$$ "
        r"Each posterior is a joint density divided by the same $p(x)$. So for $c \in \{1, 2\}$ it "
        "is enough to compare the scores"
    )
    s = d.calc(d.define(score))
    s.by(unfold(), product_rule(), because="the product rule", gap=True)
    s.equals(log(prior[c] * Normal(x, given=(mu[c], variance[c]))), because="prior times density")
    s.by(densities(), expand_log(), because="laws of logarithms")
