"""Other textbook densities, spelt in many ways. They were written after the solver."""

import numpy as np
from listed_models import (
    AB,
    COUNTS,
    NORMAL,
    POSITIVE,
    POSITIVE_AB,
    REAL,
    SIGNED,
    TIMES,
    UNIT,
    Case,
    beta_prior,
    gamma_prior,
    inverse_gamma_prior,
    normal,
)
from scipy import special, stats

SHARES = [0.3, 0.75, 0.5, 0.9]


def borel(x, m):
    return -m * x + (x - 1) * np.log(m * x) - special.gammaln(x + 1)


def lindley(x, t):
    return 2 * np.log(t) - np.log1p(t) + np.log1p(x) - t * x


def kumaraswamy(x, b):
    return np.log(2 * b * x) + (b - 1) * np.log1p(-(x**2))


# fmt: off
UNSEEN = {
    "rayleigh": Case(
        r"\frac{x}{\sigma^2} e^{-x^2/(2\sigma^2)}", r"\sigma", r"x > 0; \sigma > 0", TIMES,
        lambda x, s: stats.rayleigh.logpdf(x, scale=s), [POSITIVE]),
    "rayleigh in theta squared": Case(
        r"f(t \mid \theta) = \frac{2t}{\theta^2} \exp\left(-\frac{t^2}{\theta^2}\right)", r"\theta^2",
        rf"t \ge 0; \theta > 0; {POSITIVE_AB}", TIMES,
        lambda x, v: stats.rayleigh.logpdf(x, scale=np.sqrt(v / 2)), [POSITIVE],
        **inverse_gamma_prior(r"\theta^2"), values=AB, data="t"),
    "maxwell": Case(
        r"\sqrt{\frac{2}{\pi}} \frac{x^2 e^{-x^2/(2a^2)}}{a^3}", "a", "x > 0; a > 0", TIMES,
        lambda x, s: stats.maxwell.logpdf(x, scale=s), [POSITIVE]),
    "half-normal": Case(
        r"\sqrt{\frac{2\tau}{\pi}} e^{-\tau y^2/2}", r"\tau", r"y > 0; \tau > 0", TIMES,
        lambda x, t: stats.halfnorm.logpdf(x, scale=t**-0.5), [POSITIVE],
        r"4 \tau^2 e^{-2\tau}", stats.gamma(3, scale=1 / 2).logpdf, data="y"),
    "laplace scale": Case(
        r"\frac{1}{2s} e^{-|x|/s}", "s", f"s > 0; {POSITIVE_AB}", SIGNED,
        lambda x, s: stats.laplace.logpdf(x, 0, s), [POSITIVE], **inverse_gamma_prior("s"), values=AB),
    "laplace location": Case(
        r"\frac12 \exp(-|x - \theta|)", r"\theta", "", SIGNED, stats.laplace.logpdf, [REAL]),
    "laplace both": Case(
        r"\frac{1}{2b} \exp\left(-\frac{\lvert x - \mu \rvert}{b}\right)", r"\mu b", "b > 0", SIGNED,
        stats.laplace.logpdf, [REAL, POSITIVE]),
    "inverse gaussian": Case(
        r"\left(\frac{\lambda}{2\pi x^3}\right)^{1/2} "
        r"\exp\left\{-\frac{\lambda (x-\mu)^2}{2\mu^2 x}\right\}", r"\mu \lambda",
        r"x > 0; \mu > 0; \lambda > 0", TIMES,
        lambda x, m, l: stats.invgauss.logpdf(x, m / l, scale=l), [POSITIVE, POSITIVE]),
    "inverse gaussian shape": Case(
        r"\sqrt{\frac{\lambda}{2\pi x^3}} \exp\left(-\frac{\lambda (x-\mu)^2}{2\mu^2 x}\right)",
        r"\lambda", rf"x > 0; \mu > 0; \lambda > 0; {POSITIVE_AB}", TIMES,
        lambda x, l: stats.invgauss.logpdf(x, 1.5 / l, scale=l), [POSITIVE],
        **gamma_prior(r"\lambda"), values={**AB, "mu": 1.5}),
    "levy": Case(
        r"\sqrt{\frac{c}{2\pi}} \frac{e^{-c/(2x)}}{x^{3/2}}", "c", f"x > 0; c > 0; {POSITIVE_AB}",
        TIMES, lambda x, c: stats.levy.logpdf(x, scale=c), [POSITIVE], **gamma_prior("c"), values=AB),
    "inverse gamma scale": Case(
        r"\frac{\beta^\alpha}{\Gamma(\alpha)} x^{-\alpha-1} e^{-\beta/x}", r"\beta",
        rf"x > 0; \alpha > 0; \beta > 0; {POSITIVE_AB}", TIMES,
        lambda x, s: stats.invgamma.logpdf(x, 2, scale=s), [POSITIVE], **gamma_prior(r"\beta"),
        values={**AB, "alpha": 2}),
    "beta(theta, 1)": Case(
        r"\theta x^{\theta-1}", r"\theta", rf"0 < x < 1; \theta > 0; {POSITIVE_AB}", SHARES,
        lambda x, t: stats.beta.logpdf(x, t, 1), [POSITIVE], **gamma_prior(r"\theta"), values=AB),
    "beta(1, theta)": Case(
        r"\theta (1-x)^{\theta-1} \mathbb{1}[0 < x < 1]", r"\theta", r"\theta > 0", SHARES,
        lambda x, t: stats.beta.logpdf(x, 1, t), [POSITIVE], r"e^{-\theta}", stats.expon.logpdf),
    "shifted power": Case(
        r"(\theta + 1) x^\theta", r"\theta", r"x \in (0, 1); \theta > -1", SHARES,
        lambda x, t: stats.beta.logpdf(x, t + 1, 1), [(-1, 4000)]),
    "reciprocal power": Case(
        r"\frac{1}{\theta} x^{(1-\theta)/\theta}", r"\theta", r"0 < x < 1; \theta > 0", SHARES,
        lambda x, t: stats.beta.logpdf(x, 1 / t, 1), [POSITIVE]),
    "kumaraswamy": Case(
        r"a b x^{a-1} (1 - x^a)^{b-1}", "b", "0 < x < 1; a > 0; b > 0; c > 0; d > 0", SHARES,
        kumaraswamy, [POSITIVE], **gamma_prior("b", "c", "d"), values={"a": 2, "c": 3, "d": 2}),
    "lomax": Case(
        r"\frac{\alpha}{\lambda} \left(1 + \frac{x}{\lambda}\right)^{-(\alpha+1)}", r"\alpha",
        rf"x \ge 0; \alpha > 0; \lambda > 0; {POSITIVE_AB}", TIMES,
        lambda x, a: stats.lomax.logpdf(x, a, scale=2), [POSITIVE], **gamma_prior(r"\alpha"),
        values={**AB, "lambda": 2}),
    "burr": Case(
        r"\frac{c k x^{c-1}}{(1 + x^c)^{k+1}}", "k", f"x > 0; c > 0; k > 0; {POSITIVE_AB}", TIMES,
        lambda x, k: stats.burr12.logpdf(x, 2, k), [POSITIVE], **gamma_prior("k"),
        values={**AB, "c": 2}),
    "frechet": Case(
        r"\frac{\alpha}{s} \left(\frac{x}{s}\right)^{-1-\alpha} e^{-(x/s)^{-\alpha}}", "s",
        r"x > 0; s > 0; \alpha > 0", TIMES, lambda x, s: stats.invweibull.logpdf(x, 2, scale=s),
        [POSITIVE], values={"alpha": 2}),
    "gumbel": Case(
        r"\frac{1}{\beta} \exp\left(-\frac{x-\mu}{\beta} - e^{-(x-\mu)/\beta}\right)", r"\mu",
        r"\beta > 0", SIGNED, lambda x, m: stats.gumbel_r.logpdf(x, m, 2), [REAL], values={"beta": 2}),
    "erlang": Case(
        r"\frac{\lambda^n t^{n-1} e^{-\lambda t}}{(n-1)!}", r"\lambda",
        rf"t > 0; \lambda > 0; n \in \mathbb{{N}}; {POSITIVE_AB}", TIMES,
        lambda x, r: stats.gamma.logpdf(x, 3, scale=1 / r), [POSITIVE], **gamma_prior(r"\lambda"),
        values={**AB, "n": 3}, data="t"),
    "lindley": Case(
        r"\frac{\theta^2}{1+\theta} (1+x) e^{-\theta x}", r"\theta", r"x > 0; \theta > 0", TIMES,
        lindley, [POSITIVE]),
    "shifted exponential": Case(
        r"e^{-(x-\theta)}", r"\theta", r"x \ge \theta", TIMES, stats.expon.logpdf, [(-40, 0.5)]),
    "two-parameter exponential": Case(
        r"\begin{cases} \lambda e^{-\lambda(x-\mu)} & x \ge \mu \\ 0 & \text{otherwise} \end{cases}",
        r"\lambda \mu", r"\lambda > 0", TIMES, lambda x, r, m: stats.expon.logpdf(x, m, 1 / r),
        [POSITIVE, (-40, 0.5)]),
    "two-parameter pareto": Case(
        r"\alpha k^\alpha x^{-\alpha-1}", r"\alpha k", r"x \ge k; k > 0; \alpha > 0", TIMES,
        lambda x, a, k: stats.pareto.logpdf(x, a, scale=k), [POSITIVE, (0, 0.5)]),
    "two-parameter uniform": Case(
        r"\frac{1}{b-a} \mathbb{1}[a \le x \le b]", "a b", "a < b", TIMES,
        lambda x, a, b: stats.uniform.logpdf(x, a, b - a + 1e-15), [(-40, 0.5), (2, 40)]),
    "symmetric uniform": Case(
        r"\frac{1}{2\theta}", r"\theta", r"-\theta \le x \le \theta; \theta > 0", [-2.5, 1, 0.3],
        lambda x, t: stats.uniform.logpdf(x, -t, 2 * t), [(2.5, 4000)]),
    "power function": Case(
        r"\frac{3 x^2}{\theta^3}", r"\theta", r"0 < x \le \theta", TIMES,
        lambda x, t: stats.powerlaw.logpdf(x, 3, scale=t), [(2, 4000)],
        r"\frac{2}{\theta^3} \mathbb{1}[\theta \ge 1]", stats.pareto(2).logpdf),
    "power function, both": Case(
        r"\frac{\alpha x^{\alpha-1}}{\beta^\alpha}", r"\alpha \beta", r"0 < x < \beta; \alpha > 0",
        TIMES, lambda x, a, b: stats.powerlaw.logpdf(x, a, scale=b), [POSITIVE, (2, 4000)]),
    "geometric from zero": Case(
        r"(1-\pi)^k \pi", r"\pi", r"k \in \{0, 1, 2, \ldots\}; 0 < \pi < 1", [3, 0, 4],
        lambda k, p: stats.geom.logpmf(k + 1, p), [UNIT], "1", stats.uniform.logpdf, data="k"),
    "geometric by its mean": Case(
        r"\frac{\mu^x}{(1+\mu)^{x+1}}", r"\mu", rf"{COUNTS}; \mu > 0", [3, 0, 4],
        lambda k, m: stats.geom.logpmf(k + 1, 1 / (1 + m)), [POSITIVE]),
    "borel": Case(
        r"\frac{e^{-\mu n} (\mu n)^{n-1}}{n!}", r"\mu", r"n \in \{1, 2, \dots\}; 0 < \mu < 1",
        [1, 4, 2], borel, [UNIT], data="n"),
    "exponential scale": Case(
        r"\frac{1}{\theta} e^{-y/\theta}", r"\theta", rf"y > 0; \theta > 0; {POSITIVE_AB}", TIMES,
        lambda x, s: stats.expon.logpdf(x, scale=s), [POSITIVE], **inverse_gamma_prior(r"\theta"),
        values=AB, data="y"),
    "gamma scale": Case(
        r"\frac{x^{k-1} e^{-x/\theta}}{\Gamma(k) \theta^k}", r"\theta", r"x > 0; k > 0; \theta > 0",
        TIMES, lambda x, s: stats.gamma.logpdf(x, 2, scale=s), [POSITIVE], values={"k": 2}),
    "poisson, prior by scale": Case(
        r"e^{-\theta} \theta^k / k!", r"\theta", r"k \in \mathbb{N}_0; \theta > 0; \alpha > 0; \beta > 0",
        [3, 1, 4], stats.poisson.logpmf, [POSITIVE],
        r"\frac{\theta^{\alpha-1} e^{-\theta/\beta}}{\Gamma(\alpha) \beta^\alpha}",
        stats.gamma(3, scale=2).logpdf, {"alpha": 3, "beta": 2}, "k"),
    "binomial with N trials": Case(
        r"{N \choose k} p^k (1-p)^{N-k}", "p",
        rf"N \in \mathbb{{N}}; k \in \{{0, 1, \dots, N\}}; 0 \le p \le 1; {POSITIVE_AB}", [3, 1, 4],
        lambda x, p: stats.binom.logpmf(x, 6, p), [UNIT], **beta_prior("p"), values={**AB, "N": 6},
        data="k"),
    "bernoulli by cases": Case(
        r"\begin{cases} p & x = 1 \\ 1 - p & x = 0 \end{cases}", "p", "0 < p < 1", [1, 0, 1, 1],
        stats.bernoulli.logpmf, [UNIT], "6 p (1-p)", stats.beta(2, 2).logpdf),
    "bernoulli by its log-odds": Case(
        r"\frac{e^{\eta x}}{1 + e^\eta}", r"\eta", r"x \in \{0, 1\}", [1, 0, 1, 1],
        lambda x, h: stats.bernoulli.logpmf(x, special.expit(h)), [REAL]),
    "weibull rate": Case(
        r"\theta i x^{i-1} e^{-\theta x^i}", r"\theta", rf"x > 0; i > 0; \theta > 0; {POSITIVE_AB}",
        TIMES, lambda x, t: stats.weibull_min.logpdf(x, 2, scale=t**-0.5), [POSITIVE],
        **gamma_prior(r"\theta"), values={**AB, "i": 2}),
    "unit normal": Case(
        r"\frac{1}{\sqrt{2\pi}} e^{-(x-\theta)^2/2}", r"\theta", "", SIGNED,
        lambda x, m: normal(x, m, 1), [REAL], r"\frac{1}{\sqrt{8\pi}} e^{-\theta^2/8}",
        lambda m: normal(m, 0, 4)),
    "normal with equal mean and variance": Case(
        r"\frac{1}{\sqrt{2\pi\theta}} \exp\left(-\frac{(x-\theta)^2}{2\theta}\right)", r"\theta",
        r"\theta > 0", SIGNED, lambda x, t: normal(x, t, t), [POSITIVE]),
    "normal-inverse-gamma": Case(
        NORMAL, r"\mu \sigma^2", rf"\sigma^2 > 0; \nu > 0; {POSITIVE_AB}", SIGNED, normal,
        [REAL, POSITIVE], [r"\mathcal{N}(m, \sigma^2/\nu)", r"\mathrm{InvGamma}(a, b)"],
        lambda m, v: normal(m, 0.5, v / 2) + stats.invgamma.logpdf(v, 3, scale=2),
        {**AB, "m": 0.5, "nu": 2}),
    "log-normal mean": Case(
        r"\frac{1}{x\sqrt{2\pi\sigma^2}} e^{-\frac{(\log x-\mu)^2}{2\sigma^2}}", r"\mu",
        r"x > 0; \sigma > 0; s > 0", TIMES, lambda x, m: stats.lognorm.logpdf(x, 1, scale=np.exp(m)),
        [REAL], r"\frac{1}{s\sqrt{2\pi}} e^{-(\mu-m)^2/(2s^2)}", lambda m: normal(m, 1, 4),
        {"sigma^2": 1, "m": 1, "s": 2}),
    "regression through the origin": Case(
        r"\frac{1}{\sqrt{2\pi}\sigma} \exp\left(-\frac{(y_i - w x_i)^2}{2\sigma^2}\right)", "w",
        r"\sigma > 0", SIGNED, lambda y, w: normal(y, w * np.arange(5), 4), [REAL],
        r"\mathrm{Normal}(0, 1)", stats.norm.logpdf, {"sigma": 2, "x": [0, 1, 2, 3, 4]}, "y"),
    "poisson with exposures": Case(
        r"\frac{(\lambda t_n)^y e^{-\lambda t_n}}{y!}", r"\lambda",
        rf"y \in \{{0, 1, \dots\}}; t_n > 0; \lambda > 0; {POSITIVE_AB}", [3, 1, 4],
        lambda y, r: stats.poisson.logpmf(y, r * np.array([2, 1, 5])), [POSITIVE],
        **gamma_prior(r"\lambda"), values={**AB, "t": [2, 1, 5]}, data="y"),
}

WITHOUT_CLOSED_FORM = {
    "cauchy": Case(
        r"\frac{1}{\pi (1 + (x-\theta)^2)}", r"\theta", "", SIGNED, stats.cauchy.logpdf, [REAL]),
    "gamma shape": Case(
        r"\frac{x^{\alpha-1} e^{-x}}{\Gamma(\alpha)}", r"\alpha", r"x > 0; \alpha > 0", TIMES,
        stats.gamma.logpdf, [POSITIVE], r"e^{-\alpha}", stats.expon.logpdf),
    "gamma, both": Case(
        "gamma", "a b", "", TIMES, lambda x, a, b: stats.gamma.logpdf(x, a, scale=1 / b),
        [POSITIVE, POSITIVE]),
    "weibull, both": Case(
        "weibull", r"k \lambda", "", TIMES, lambda x, k, s: stats.weibull_min.logpdf(x, k, scale=s),
        [(0, 60), POSITIVE]),
    "logistic": Case(
        r"\frac{e^{-(x-\mu)}}{(1 + e^{-(x-\mu)})^2}", r"\mu", "", SIGNED, stats.logistic.logpdf,
        [REAL]),
    "poisson with a log-normal prior": Case(
        "poisson", r"\lambda", "", [3, 1, 4], stats.poisson.logpmf, [POSITIVE], "lognormal(0, 1)",
        stats.lognorm(1).logpdf),
    "normal with independent priors": Case(
        "normal", r"\mu \sigma^2", "", SIGNED, normal, [REAL, POSITIVE],
        ["normal(0, 4)", "invgamma(3, 2)"],
        lambda m, v: normal(m, 0, 4) + stats.invgamma.logpdf(v, 3, scale=2)),
}
# fmt: on
