"""A document with one of everything, and formulas that are hard to lay out."""

from functools import cache

from derivekit_templates import (
    Card, Chain, Display, Document, Figure, Gap, Heading, Hint, ItemList, Lemma, Listing, Part,
    Question, Row, Solution, Space, Table, draw, figure_style, inlines, paragraphs,
)

SIX_GAMMAS = (
    r"\frac{\Gamma(\beta)\,\Gamma(N_1 + \beta n_1)\,\Gamma(N - N_1 + \beta(1 - n_1))}"
    r"{\Gamma(\beta n_1)\,\Gamma(\beta(1 - n_1))\,\Gamma(N + \beta)}"
)
TRIPLE_PRODUCT = (
    r"\prod_{i=1}^{m} \left( \theta_0^{[y_i = 0]} (1 - \theta_0)^{[y_i = 1]} \prod_{c=0}^{1} "
    r"\prod_{j=1}^{n} \left( \left(1 - \sum_{v=1}^{s-1} \theta_{cjv}\right)^{[y_i = c][x_{ij} = s]} "
    r"\prod_{v=1}^{s-1} \theta_{cjv}^{[y_i = c][x_{ij} = v]} \right) \right)"
)
LONG_SUM = " + ".join(rf"{k} \log \theta_{{{k}}}" for k in range(1, 19))
DOUBLE_INTEGRAL = (
    r"\int_0^\infty \int_0^1 e^{-z} (zt)^{x-1} \bigl(z(1 - t)\bigr)^{y-1} |J| \, dt \, dz"
)
ODDS_AND_ENDS = [
    r"\left[-e^{-u} u^x\right]_0^\infty + \left. \frac{d}{dx} f(x) \right|_{x=a} - \|x\|^2 / 2",
    r"p(D \mid \boldsymbol{\theta}) \propto \binom{N}{k} \mathrm{B}(x, y) \, N! \exp\left(-\frac{(x_n - \mu)^2}{2\sigma^2}\right)",
    r"f'(x) = \begin{cases} 1 & \text{if } x > 0 \\ -1 & \text{otherwise} \end{cases}",
    r"\begin{pmatrix} 7 & 3 \\ 1 & -7 \end{pmatrix} \begin{pmatrix} \theta_1 \\ \theta_2 \end{pmatrix} = \left(\begin{array}{cc|c} 1 & 2 & 3 \\ 4 & 5 & 6 \end{array}\right)",
    r"\hat{\theta}_k = \operatorname*{arg\,max}_\theta \lim_{k \to \infty} \sqrt{\bar{x}} \operatorname{Dir}(\alpha) \mathbb{E}[X] \mathcal{N}(0, 1) \log_2 x \sum_{\substack{i < j \\ j \ne k}} x_j^{(i)}",
    r"\underbrace{a + b}_{c} \overset{!}{=} \tfrac12 \sqrt[3]{x} \in \{1, \dots, K\} \cup (0, 1] \cdots \frac{\partial^2 \ell}{\partial \mu^2} \ge 1{,}000.5 \mathbb{1} x^\top",
]


def row(right, reason="", qualifier="", **options):
    return Row(right=right, reason=inlines(reason), qualifier=inlines(qualifier), **options)


def table(header, rows, caption="", **options):
    cells = tuple(tuple(map(inlines, cells)) for cells in rows)
    return Table(tuple(map(inlines, header)), cells, inlines(caption), **options)


@cache
def drawing():
    from matplotlib.figure import Figure as Plot

    with figure_style():
        plot = Plot(figsize=(4, 2))
        axes = plot.subplots()
        for power in (1, 2, 3):
            axes.plot([x**power for x in range(5)], label=f"$x^{power}$")
        axes.set(xlabel="$x$", ylabel="value")
        axes.legend()
        return draw(plot)


def working():
    return (
        *paragraphs("We start from [@gamma], and change variables as in [@evidence]."),
        Chain((
            row(r"\int_0^\infty e^{-u} u^{x-1} \, du \int_0^\infty e^{-v} v^{y-1} \, dv", r"definition of $\Gamma$", left=r"\Gamma(x)\Gamma(y)"),
            row(DOUBLE_INTEGRAL, "substitute $u = zt$ and $v = z(1 - t)$, whose Jacobian has $|J| = z$", label="evidence"),
            row(r"\Gamma(x + y) \mathrm{B}(x, y)", "by [@gamma]", result=True),
        )),
        *paragraphs("A left side may be wide, and so may a line."),
        Chain((
            row(TRIPLE_PRODUCT, "independence", left=r"p(x_1, \dots, x_m, y_1, \dots, y_m \mid \theta_0, \boldsymbol{\theta})"),
            row(SIX_GAMMAS, r"the Beta integral, with $\mathrm{B}(x, y) = \Gamma(x)\Gamma(y)/\Gamma(x + y)$"),
            row(LONG_SUM, "put the numbers in"),
            Gap(relation="="),
            row(LONG_SUM, "nothing changes", relation=r"\propto", result=True),
        )),
        *paragraphs("Each row is now a whole equation, for $0 < \\frac{n_k}{N} \\le \\sum_k x_k^2$."),
        Chain((
            row("0", "set each derivative to zero", r"for $k = 1, \dots, K$", left=r"\frac{n_k}{\theta_k} - \lambda"),
            row(r"\lambda \theta_k", r"multiply by $\theta_k$", left="n_k"),
            row(r"\frac{n_k}{N}", "the probabilities sum to one", left=r"\hat{\theta}_k", result=True),
        )),
    )


def specimen(**title_block):
    first = Part(
        (
            *paragraphs("Show that the **posterior** is *again* a Dirichlet, $\\operatorname{Dir}(\\alpha + N)$. It costs \\$5 -- see `beta_pdf(x)`, [@counts] and [@plot]."),
            Hint(inlines("Use Bayes' rule, and drop what does not depend on $\\theta$.")),
            Solution(working()),
        ),
        points=4,
        label="first",
    )
    second = Part((
        *paragraphs("Unlike [@first], this part has no working."),
        *(Display(latex) for latex in ODDS_AND_ENDS),
        Display(f"{LONG_SUM} = 0", result=True),
        ItemList((inlines("Choose a family."), inlines("Fit it to each class. " * 8)), ordered=True),
        ItemList((inlines("One point."), inlines("Another."))),
        table(["Outcome $i$", "Count $n_i$", "Estimate"], [["1", "3", r"$\frac{3}{10}$"], ["2", "1", r"$\dfrac{1}{10}$"]], "Counts and estimates.", label="counts"),
        Figure(drawing(), "Three powers of x, each steeper than the last.", inlines("Powers of $x$."), "plot"),
        Listing('def beta_pdf(x, a):\n    """Don\'t overflow: {a} & 100%."""\n\n    return x ** (a - 1)  # \\n', "0.25"),
        Space(3),
    ))
    lemma = Lemma(
        inlines(r"The recurrence for $\Gamma$"),
        (*paragraphs("For $x > 0$,"), Display(r"\Gamma(x + 1) = x\Gamma(x)", result=True)),
        "gamma",
    )
    body = (Question(inlines("Conjugacy"), (first, second), 10), Heading(("Lemmas",)), lemma)
    defaults = {
        "title": "The Dirichlet and categorical distributions",
        "course": "STAT 210: Probability",
        "author": "Dr Zoë Müller",
        "date": "Autumn 2026",
        "edition": "Solutions",
        "closing": "11 steps were proved, and none only checked.",
    }
    return Document(body=body, **defaults | title_block)


def cards():
    chain = Chain((row(r"x\Gamma(x)", "by parts", left=r"\Gamma(x + 1)"), row(SIX_GAMMAS, relation="<", result=True)))
    front = paragraphs('#1: what is "the" mean of $a < b$?')
    return Document("Cards", (Card(front, (chain,)), Card(paragraphs("Why logs?"), paragraphs("Sums are easier. " * 9))))
