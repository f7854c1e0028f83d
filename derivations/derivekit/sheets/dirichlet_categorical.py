"""The categorical likelihood, and the Dirichlet posterior with its evidence, mean and mode."""

from derivekit import Integers, Lists, Sheet, display, table
from derivekit.library.categorical.conjugacy import dirichlet_conjugacy
from derivekit.library.categorical.dirichlet_mean import dirichlet_mean
from derivekit.library.categorical.evidence import categorical_evidence
from derivekit.library.categorical.joint import categorical_joint
from derivekit.library.categorical.likelihood import categorical_likelihood
from derivekit.library.categorical.model import DRAWS, N, alpha
from derivekit.library.categorical.model import counts as count
from derivekit.library.categorical.multinomial import multinomial_likelihood
from derivekit.library.categorical.posterior_mean import posterior_mean
from derivekit.library.categorical.posterior_mode import candidate, posterior_mode
from derivekit.library.categorical.predictive import categorical_predictive
from derivekit.library.categorical.total_count import total_count

sheet = Sheet("The Dirichlet–categorical model")
sheet.parameter(
    "counts",
    default=(2, 0, 5),
    accepts=Lists(Integers(0), length=(2, None)),
    draw=Lists(Integers(1, 80), length=4, distinct=True),
)
sheet.parameter(
    "prior",
    default=(2, 3, 3),
    accepts=Lists(Integers(1), length=(2, None)),
    draw=Lists(Integers(1, 9), length=4),
)
sheet.require(lambda counts: any(counts), "at least one count must be positive")
sheet.require(
    lambda counts, prior: len(counts) == len(prior), "each count needs one prior parameter"
)
sheet.draw_only_if(lambda counts, prior: (sum(counts) + sum(prior)) % 10 == 0)
sheet.draw_only_if(
    lambda counts, prior: (
        len({sum(pair) for pair in zip(counts, prior, strict=True)}) == len(counts)
    )
)

sheet.text(
    r"The data $\mathcal{D} = (x_1, \dots, x_N)$ are $N \ge 1$ draws $x_n \in \{1, \dots, K\}$. "
    r"The outcomes’ probabilities $\boldsymbol{\theta} = (\theta_1, \dots, \theta_K)$ are positive "
    r"and add up to one. They have a prior with parameters $\alpha_k > 0$, and the model is",
    display(DRAWS, "."),
    r"The bracket $[x_n = k]$ is $1$ if $x_n = k$ and $0$ otherwise. "
    r"So the probability of one draw and the count of outcome $k$ are "
    r"$$p(x_n \mid \boldsymbol{\theta}) = \prod_{k=1}^{K} \theta_k^{[x_n = k]}, \qquad "
    r"N_k = \sum_{n=1}^{N} [x_n = k].$$",
)

q = sheet.question(
    r"Outcome $k$ has probability $\theta_k$, and occurs $N_k$ times among the $N$ draws.",
    title="The likelihood",
)
q.part(
    r"Express the probability $p(\mathcal{D} \mid \boldsymbol{\theta})$ of the sequence in terms "
    "of the counts.",
    points=3,
).answer(categorical_likelihood).card(categorical_likelihood.statement)
q.part(
    r"Give the probability of the counts $\mathbf{N} = (N_1, \dots, N_K)$ themselves. Why does it "
    r"lead to the same inferences about $\boldsymbol{\theta}$?",
    points=3,
).answer(
    multinomial_likelihood,
    "A constant factor does not move the maximum of the likelihood, and in Bayes’ rule it stands "
    "both above and below the line. So the estimate and the posterior are the same either way; "
    "only the value of the evidence differs.",
).card(
    multinomial_likelihood.statement,
    r"The coefficient is free of $\boldsymbol{\theta}$, so it moves no maximum, and it cancels in "
    "Bayes’ rule.",
)

q = sheet.question(
    r"Write $\alpha_0 = \alpha_1 + \dots + \alpha_K$. The density of the Dirichlet prior is "
    r"$$p(\boldsymbol{\theta}) = \mathrm{Dir}(\boldsymbol{\theta} \mid \boldsymbol{\alpha}) = "
    r"\frac{1}{B(\boldsymbol{\alpha})} \prod_{k=1}^{K} \theta_k^{\alpha_k - 1}, \qquad "
    r"B(\boldsymbol{\alpha}) = \frac{\prod_{k=1}^{K} \Gamma(\alpha_k)}"
    r"{\Gamma\left(\sum_{k=1}^{K} \alpha_k\right)}.$$ "
    r"You may use the *Dirichlet integral*: for all positive parameters, this density integrates "
    r"to one over the simplex $\Delta_K$ of possible values of $\boldsymbol{\theta}$. Below, "
    r"$j \in \{1, \dots, K\}$ is an outcome.",
    title="The posterior",
)
q.part(r"Find the evidence $p(\mathcal{D})$.", points=4).answer(
    categorical_joint, categorical_evidence
).card(categorical_evidence.statement)
q.part(
    "Use Bayes’ rule to show that the posterior is again a Dirichlet distribution, and give its "
    "parameters.",
    points=2,
).answer(
    dirichlet_conjugacy,
    r"The prior is *conjugate*: seeing the data adds each count $N_k$ to its parameter $\alpha_k$.",
).card(
    "Multiplying by the likelihood adds each count to its exponent.",
    dirichlet_conjugacy.statement,
)
q.part(r"Find the posterior mean of $\theta_j$.", points=4).hint(
    "Find the mean of a general Dirichlet distribution first."
).answer(dirichlet_mean, total_count, posterior_mean).card(posterior_mean.statement)
q.part("Find the mode of the posterior. When does it exist?", points=4).hint(
    r"For every $t > 0$, $\log t \le t - 1$."
).answer(
    posterior_mode,
    r"If some $N_k + \alpha_k < 1$, the density grows without bound as $\theta_k \to 0$, and there "
    r"is no mode. If none is below $1$ but some $N_k + \alpha_k = 1$, the density is greatest on "
    r"the edge of the simplex, where those $\theta_k$ are $0$.",
).card(
    r"If every $N_k + \alpha_k > 1$, it lies inside the simplex:",
    candidate,
    r"If some $N_k + \alpha_k < 1$, the density is unbounded and there is no mode.",
)
q.part(r"Find the predictive probability that the next draw $x_{N+1}$ is $j$.", points=2).answer(
    categorical_predictive
).card(r"It is the posterior mean of $\theta_j$.", categorical_predictive.statement)


@sheet.with_parameters
def with_numbers(counts: tuple[int, ...], prior: tuple[int, ...]) -> None:
    draws = total_count.at({count: counts})
    data = {count: counts, alpha: prior, N: draws.value}
    predictive = categorical_predictive.at(data)
    updated = [sum(pair) for pair in zip(counts, prior, strict=True)]
    columns = {r"$\alpha_k$": prior, "$N_k$": counts, "Mean": predictive.value}

    q = sheet.question(
        rf"The counts of $K = {len(counts)}$ outcomes are ${sheet.tex(counts)}$, and the prior’s "
        rf"parameters are ${sheet.tex(prior)}$.",
        title="With numbers",
    )
    q.part("Find the predictive probability of each outcome.", points=2).answer(
        draws, predictive
    ).key(predictive=predictive).card(
        rf"Divide each $N_k + \alpha_k$ by their sum, to get ${sheet.tex(predictive)}$."
    )

    part = q.part("Find the posterior mode, if it lies inside the simplex.", points=2)
    if min(updated) > 1:
        mode = posterior_mode.at(data)
        columns["Mode"] = mode.value
        part.answer(r"Every $N_k + \alpha_k$ is above $1$, so it does.", mode).key(mode=mode)
        part.card(rf"Divide each $N_k + \alpha_k - 1$ by their sum, to get ${sheet.tex(mode)}$.")
    else:
        edge = updated.index(1) + 1
        on_the_edge = (
            rf"It does not: $N_{{{edge}}} + \alpha_{{{edge}}} = 1$, so the density is greatest "
            rf"where $\theta_{{{edge}}} = 0$."
        )
        part.answer(on_the_edge).key(mode="on the edge").card(on_the_edge)
    part.answer(
        table(
            ["Outcome $k$", *columns],
            [[k, *row] for k, row in enumerate(zip(*columns.values(), strict=True), 1)],
            caption="The posterior. Its mean is also the predictive probability.",
        )
    )
