"""Models as a lecturer would type them, each with data and with SciPy's own density."""

from dataclasses import dataclass, field

import numpy as np
from scipy import stats


@dataclass
class Case:
    """`log_density(x, *parameters)` and `log_prior(*parameters)` owe nothing to derivekit.

    `box` has, for each parameter, an interval that holds nearly all the posterior.
    """

    density: str
    parameters: str
    assume: str
    observed: list
    log_density: object
    box: list
    prior: object = None
    log_prior: object = None
    values: dict = field(default_factory=dict)
    data: str = "x"

    @property
    def arguments(self):
        return {
            "density": self.density,
            "data": self.data,
            "parameters": self.parameters.split(),
            "prior": self.prior,
            "assume": [each for each in self.assume.split(";") if each],
            "observed": self.observed,
            "values": self.values,
        }


def gamma_prior(t, a="a", b="b"):
    return {
        "prior": rf"\frac{{{b}^{a}}}{{\Gamma({a})}} {t}^{{{a}-1}} e^{{-{b} {t}}}",
        "log_prior": stats.gamma(3, scale=1 / 2).logpdf,
    }


def beta_prior(t):
    return {
        "prior": rf"\frac{{1}}{{B(a, b)}} {t}^{{a-1}} (1-{t})^{{b-1}}",
        "log_prior": stats.beta(3, 2).logpdf,
    }


def inverse_gamma_prior(t):
    return {
        "prior": rf"\frac{{b^a}}{{\Gamma(a)}} ({t})^{{-a-1}} e^{{-b/{t}}}",
        "log_prior": stats.invgamma(3, scale=2).logpdf,
    }


AB, POSITIVE_AB = {"a": 3, "b": 2}, "a > 0; b > 0"
UNIT, POSITIVE, REAL = (0, 1), (0, 4000), (-40, 40)
COUNTS = r"x \in \{0, 1, 2, \dots\}"
NORMAL = r"\frac{1}{\sqrt{2\pi\sigma^2}} \exp\left(-\frac{(x-\mu)^2}{2\sigma^2}\right)"
PRECISION = r"\sqrt{\frac{\tau}{2\pi}} \exp\left(-\frac{\tau}{2}(x-\mu)^2\right)"
TIMES, SIGNED = [0.5, 1.2, 2, 0.8], [1.5, -0.4, 2.2, 0.9, 1.1]


def normal(x, mean, variance):
    return stats.norm.logpdf(x, mean, np.sqrt(variance))


LISTED = {
    "bernoulli": Case(
        r"\theta^x (1-\theta)^{1-x}",
        r"\theta",
        rf"x \in \{{0, 1\}}; 0 < \theta < 1; {POSITIVE_AB}",
        [1, 0, 1, 1, 0],
        stats.bernoulli.logpmf,
        [UNIT],
        **beta_prior(r"\theta"),
        values=AB,
    ),
    "binomial": Case(
        r"\binom{n}{x} p^x (1-p)^{n-x}",
        "p",
        rf"n \in \{{1, 2, \dots\}}; x \in \{{0, \dots, n\}}; 0 < p < 1; {POSITIVE_AB}",
        [3, 1, 4],
        lambda x, p: stats.binom.logpmf(x, 6, p),
        [UNIT],
        **beta_prior("p"),
        values={**AB, "n": 6},
    ),
    "geometric": Case(
        r"p (1-p)^{x-1}",
        "p",
        rf"x \in \{{1, 2, \dots\}}; 0 < p < 1; {POSITIVE_AB}",
        [3, 1, 4],
        stats.geom.logpmf,
        [UNIT],
        **beta_prior("p"),
        values=AB,
    ),
    "negative binomial": Case(
        r"\binom{x+r-1}{x} \theta^r (1-\theta)^x",
        r"\theta",
        rf"{COUNTS}; r \in \{{1, 2, \dots\}}; 0 < \theta < 1; {POSITIVE_AB}",
        [3, 0, 4],
        lambda x, p: stats.nbinom.logpmf(x, 2, p),
        [UNIT],
        **beta_prior(r"\theta"),
        values={**AB, "r": 2},
    ),
    "poisson": Case(
        r"\frac{\lambda^x e^{-\lambda}}{x!}",
        r"\lambda",
        rf"{COUNTS}; \lambda > 0; {POSITIVE_AB}",
        [3, 1, 4],
        stats.poisson.logpmf,
        [POSITIVE],
        **gamma_prior(r"\lambda"),
        values=AB,
    ),
    "exponential": Case(
        r"\lambda e^{-\lambda x}",
        r"\lambda",
        rf"x > 0; \lambda > 0; {POSITIVE_AB}",
        TIMES,
        lambda x, r: stats.expon.logpdf(x, scale=1 / r),
        [POSITIVE],
        **gamma_prior(r"\lambda"),
        values=AB,
    ),
    "gamma rate": Case(
        r"\frac{\beta^k}{\Gamma(k)} x^{k-1} e^{-\beta x}",
        r"\beta",
        rf"x > 0; \beta > 0; k > 0; {POSITIVE_AB}",
        TIMES,
        lambda x, r: stats.gamma.logpdf(x, 2.5, scale=1 / r),
        [POSITIVE],
        **gamma_prior(r"\beta"),
        values={**AB, "k": 2.5},
    ),
    "pareto shape": Case(
        r"\frac{\alpha x_m^\alpha}{x^{\alpha+1}}",
        r"\alpha",
        rf"x \ge x_m; x_m > 0; \alpha > 0; {POSITIVE_AB}",
        TIMES,
        lambda x, a: stats.pareto.logpdf(x, a, scale=0.4),
        [POSITIVE],
        **gamma_prior(r"\alpha"),
        values={**AB, "x_m": 0.4},
    ),
    "normal mean": Case(
        NORMAL,
        r"\mu",
        r"\sigma > 0; \sigma_0 > 0",
        SIGNED,
        lambda x, m: normal(x, m, 4),
        [REAL],
        r"\frac{1}{\sqrt{2\pi\sigma_0^2}} \exp\left(-\frac{(\mu-\mu_0)^2}{2\sigma_0^2}\right)",
        lambda m: normal(m, -1, 9),
        {"sigma": 2, "mu_0": -1, "sigma_0": 3},
    ),
    "normal variance": Case(
        NORMAL,
        r"\sigma^2",
        rf"\sigma^2 > 0; {POSITIVE_AB}",
        SIGNED,
        lambda x, v: normal(x, 1, v),
        [POSITIVE],
        **inverse_gamma_prior(r"\sigma^2"),
        values={**AB, "mu": 1},
    ),
    "normal precision": Case(
        PRECISION,
        r"\tau",
        rf"\tau > 0; {POSITIVE_AB}",
        SIGNED,
        lambda x, t: normal(x, 1, 1 / t),
        [POSITIVE],
        **gamma_prior(r"\tau"),
        values={**AB, "mu": 1},
    ),
    "normal": Case(NORMAL, r"\mu \sigma^2", r"\sigma^2 > 0", SIGNED, normal, [REAL, POSITIVE]),
    "normal-gamma": Case(
        PRECISION,
        r"\mu \tau",
        rf"\tau > 0; \kappa_0 > 0; {POSITIVE_AB}",
        SIGNED,
        lambda x, m, t: normal(x, m, 1 / t),
        [REAL, POSITIVE],
        r"\sqrt{\frac{\kappa_0\tau}{2\pi}} \exp\left(-\frac{\kappa_0\tau}{2}(\mu-\mu_0)^2\right)"
        r"\frac{b^a}{\Gamma(a)} \tau^{a-1} e^{-b\tau}",
        lambda m, t: normal(m, 0.5, 1 / (2 * t)) + stats.gamma.logpdf(t, 3, scale=1 / 2),
        {**AB, "mu_0": 0.5, "kappa_0": 2},
    ),
    "log-normal": Case(
        r"\frac{1}{x\sigma\sqrt{2\pi}} \exp\left(-\frac{(\ln x-\mu)^2}{2\sigma^2}\right)",
        r"\mu \sigma",
        r"x > 0; \sigma > 0",
        TIMES,
        lambda x, m, s: stats.lognorm.logpdf(x, s, scale=np.exp(m)),
        [REAL, POSITIVE],
    ),
    "weibull scale": Case(
        r"\frac{k}{\lambda} \left(\frac{x}{\lambda}\right)^{k-1} e^{-(x/\lambda)^k}",
        r"\lambda",
        r"x > 0; k > 0; \lambda > 0",
        TIMES,
        lambda x, s: stats.weibull_min.logpdf(x, 1.5, scale=s),
        [POSITIVE],
        values={"k": 1.5},
    ),
    "uniform": Case(
        r"\frac{1}{\theta}",
        r"\theta",
        r"0 < x < \theta; \theta > m; m > 0; a > 0",
        TIMES,
        lambda x, t: stats.uniform.logpdf(x, 0, t),
        [(2, 4000)],
        r"\frac{a m^a}{\theta^{a+1}}",
        stats.pareto(3, scale=1.5).logpdf,
        {"a": 3, "m": 1.5},
    ),
    "regression": Case(
        r"\frac{1}{\sqrt{2\pi\sigma^2}}"
        r" \exp\left(-\frac{(y-\beta_0-\beta_1 x_n)^2}{2\sigma^2}\right)",
        r"\beta_0 \beta_1 \sigma^2",
        r"\sigma^2 > 0",
        SIGNED,
        lambda y, a, b, v: normal(y, a + b * np.arange(5), v),
        [REAL, REAL, POSITIVE],
        values={"x": [0, 1, 2, 3, 4]},
        data="y",
    ),
}

DIRICHLET = (
    r"\frac{\Gamma(\sum_k \alpha_k)}{\prod_k \Gamma(\alpha_k)} \prod_{k=1}^K \theta_k^{\alpha_k-1}"
)
ON_THE_SIMPLEX = [r"\theta_k > 0", r"\sum_{k=1}^K \theta_k = 1", r"\alpha_k > 0"]
VECTORS = {
    "categorical": {
        "density": r"\prod_{k=1}^K \theta_k^{\mathbb{1}[x=k]}",
        "parameters": r"\theta",
        "prior": DIRICHLET,
        "assume": [*ON_THE_SIMPLEX, r"x \in \{1, \dots, K\}"],
        "observed": [1, 3, 3, 2, 3, 1],
        "values": {"alpha": [2, 4, 3]},
    },
    "multinomial": {
        "density": r"\frac{M!}{\prod_{k=1}^K x_k!} \prod_{k=1}^K \theta_k^{x_k}",
        "parameters": r"\theta_k",
        "prior": r"\frac{1}{B(\boldsymbol\alpha)} \prod_{k=1}^K \theta_k^{\alpha_k-1}",
        "assume": [*ON_THE_SIMPLEX, r"\sum_{k=1}^K x_k = M"],
        "observed": [[2, 0, 1], [0, 1, 2]],
        "values": {"alpha": [2, 4, 3]},
    },
}
