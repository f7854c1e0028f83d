"""The mean squared error of an estimator is its variance plus the square of its bias."""

from derivekit import E, Writer, as_variances, derivation, linearity, random_variable, real

theta = real("theta")
theta_hat = random_variable("theta_hat")


@derivation("Bias and variance")
def bias_and_variance(d: Writer) -> None:
    d.say("The error is itself a random variable, and we want the mean of its square.")
    c = d.calc(E[(theta_hat - theta) ** 2])
    c.by(as_variances(), gap=True)
    c.by(linearity(), because="a constant shifts the mean, but not the variance")
