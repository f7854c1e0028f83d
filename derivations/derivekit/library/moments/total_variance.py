"""A variance is the mean of the variances within groups, plus the variance between them."""

from derivekit import (
    Var,
    Writer,
    as_means,
    as_variances,
    cancel,
    derivation,
    linearity,
    random_variable,
    tower,
)

Y, Z = random_variable("Y Z")


@derivation("The law of total variance")
def total_variance(d: Writer) -> None:
    d.say("Write the variance as means, and take each mean in two stages.")
    c = d.calc(Var(Y))
    c.by(as_means())
    c.by(tower(Z), gap=True)
    c.by(as_variances(), because="the mean of a square, given $Z$")
    c.by(linearity())
    c.by(
        as_variances(),
        cancel(),
        because=r"the last two terms are the variance of $\mathbb{E}[Y \mid Z]$",
    )
