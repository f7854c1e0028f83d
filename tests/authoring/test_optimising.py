"""Stationary points, the rules that solve for them, completing the square and the chain rule."""

import pytest

import derivekit as dk
from derivekit import Derivative, Eq, Sum, exp, log

K, N = dk.integer("K N", at_least=2)
i = dk.indices("i")
n = dk.sequence("n", above=0)
theta = dk.simplex("theta", K)
u, v = dk.sequence("u v")
x, y, w, mu, lam, nu = dk.real("x y w mu lambda nu")
s = dk.positive("s")
total = dk.definition("M", Sum(n[i], (i, 1, K)))
entropy = Sum(n[i] * log(theta[i]), (i, 1, K))
adds_to_one = Eq(Sum(theta[i], (i, 1, K)), 1)


def written(body):
    return dk.derivation("A test")(body)


def proved(body):
    result = written(body)
    assert result.check().status == "proved", result.check()
    return [f"{row.left} {row.relation} {row.right}".strip() for row in result.lines]


def by_lagrange(objective):
    def body(d):
        d.assume(total)
        e = d.stationary(objective, theta[i], (i, 1, K), subject_to=adds_to_one, multiplier=lam)
        cleared = e.by(dk.clear_denominators())
        e.by(dk.sum_both_sides(), dk.pull_out())
        e.by(dk.use_totals())
        e.by(dk.put_into(cleared))
        e.gives(Eq(theta[i], n[i] / total.head))

    return body


def test_the_only_premise_is_that_the_derivative_of_the_lagrangian_is_zero():
    assert proved(by_lagrange(entropy))[:4] == [
        rf"\mathcal{{L}} = {entropy + lam * (1 - adds_to_one.left)}",
        r"\frac{\partial \mathcal{L}}{\partial \theta_i} = 0",
        r"\frac{n_i}{\theta_i} - \lambda = 0",
        r"n_i = \lambda \theta_i",
    ]
    roles = [row.role for row in written(by_lagrange(entropy)).lines]
    assert roles == ["name", "given", *["derived"] * 6]


def test_another_objective_does_not_give_the_same_answer():
    def body(d):
        d.assume(total)
        other = Sum(n[i] ** 2 * log(theta[i]), (i, 1, K))
        e = d.stationary(other, theta[i], (i, 1, K), subject_to=adds_to_one, multiplier=lam)
        e.gives(Eq(theta[i], n[i] / total.head))

    assert not written(body).check()


def test_eliminating_the_last_probability():
    def body(d):
        d.assume(total)
        c = d.calc(entropy)
        c.by(dk.eliminate(theta[K]))
        e = d.stationary(c.line, theta[i], (i, 1, K - 1))
        e.by(dk.clear_denominators())
        e.by(dk.use_totals())
        e.by(dk.sum_both_sides(), dk.pull_out())
        e.by(dk.use_totals())

    lines = proved(body)
    assert lines[0].endswith(r"n_K \log\left( 1 - \sum_{m=1}^{K-1} \theta_m \right)")
    assert lines[4] == r"n_i \theta_K = n_K \theta_i"
    assert lines[6] == r"\theta_K (M - n_K) = n_K (1 - \theta_K)"


@pytest.mark.parametrize(("answer", "status"), [(2, "proved"), (1, "refuted")])
def test_several_variables_and_a_constraint_that_is_then_assumed(answer, status):
    def body(d):
        first, second = d.stationary(x * y, [x, y], subject_to=Eq(x + 2 * y, 4), multiplier=lam)
        first.by(dk.solve_for(lam))
        first.by(dk.put_into(second))
        first.gives(Eq(x, answer))

    assert written(body).check().status == status


def test_two_constraints_and_a_second_lagrangian():
    def body(d):
        both = [Eq(x + y, 1), Eq(y + w, 2)]
        d.stationary(x**2 + y**2 + w**2, y, subject_to=both, multiplier=[lam, nu])
        d.stationary(x * y, x, subject_to=both[0], multiplier=mu)

    lines = proved(body)
    assert lines[2] == r"2 y - \lambda - \nu = 0"
    assert lines[3].startswith(r"\mathcal{L}' = x y")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((x**2, y), {}, "does not depend on y"),
        ((Eq(x, 1), x), {}, "the objective is an expression"),
        ((x * y, x + y), {}, "expected a single variable"),
        ((x * y, []), {}, "name the variable"),
        ((x * y, x), {"subject_to": Eq(x + y, 1)}, "one multiplier to each constraint"),
        ((x * y, x), {"multiplier": lam}, "one multiplier to each constraint"),
        ((x * y, x), {"subject_to": x < y, "multiplier": lam}, "a constraint is one equation"),
        ((x * y, x), {"subject_to": Eq(x + w, 1), "multiplier": y}, "y is already in use"),
        ((entropy, theta[i]), {}, r"give the range of i"),
    ],
)
def test_a_problem_that_is_ill_posed_is_refused(arguments, options, message):
    with pytest.raises(dk.InputError, match=message):
        written(lambda d: d.stationary(*arguments, **options)).check()


@pytest.mark.parametrize(
    ("start", "printed"),
    [
        (x**2 + 6 * x + 1, "(x + 3)^2 - 8"),
        (x**2 + 2 * (y + w) * x, "(x + y + w)^2 - (y + w)^2"),
        (x**2 - 2 * x + dk.sin(x), r"(x - 1)^2 - 1 + \sin x"),
        (s * x**2 + y * x, r"s \left( x + \frac{y}{2 s} \right)^2 - \frac{y^2}{4 s}"),
        (exp(2 * w * x - x**2), "e^{-(x-w)^2+w^2}"),
    ],
)
def test_completing_the_square(start, printed):
    lines = proved(lambda d: d.calc(start).by(dk.complete_square(x)))
    assert lines == [f"{start} = {printed}"]


def test_completing_the_square_through_a_sum_finds_the_name_of_the_centre():
    def body(d):
        d.define("u_bar", Sum(u[i], (i, 1, N)) / N)
        d.calc(Sum((u[i] - mu) ** 2, (i, 1, N))).by(dk.complete_square(mu))

    assert proved(body)[1].endswith(r"N (\mu - \bar{u})^2 + \sum_{i=1}^{N} (u_i - \bar{u})^2")


def test_a_square_whose_coefficient_may_be_zero_is_refuted():
    result = written(lambda d: d.calc(w * x**2 + x).by(dk.complete_square(x)))
    assert result.check().status == "refuted"


def test_the_chain_rule_takes_one_link_at_a_time():
    def body(d):
        z = d.define("z", w * x + mu)
        a = d.define("a", dk.tanh(z))
        c = d.calc(Derivative(d.define("L", (a - y) ** 2), w))
        c.by(dk.chain_rule())
        c.by(dk.chain_rule())
        c.by(dk.differentiate())

    lines = [line.replace(r"\partial ", "") for line in proved(body)]
    assert lines[3] == r"\frac{L}{w} = \frac{L}{a} \frac{a}{w}"
    assert lines[4] == r"= \frac{L}{a} \frac{a}{z} \frac{z}{w}"


def test_the_chain_rule_adds_up_over_every_path():
    def body(d):
        d.define(v[i], w * u[i])
        b = d.define("b", w + y)
        d.calc(Derivative(d.define("L", b * Sum(v[i] ** 2, (i, 1, N))), w)).by(dk.chain_rule())

    last = proved(body)[-1].replace(r"\partial ", "")
    assert last.endswith(r"\frac{L}{b} \frac{b}{w} + \sum_{i=1}^{N} \frac{L}{v_i} \frac{v_i}{w}")


def test_the_chain_rule_refuses_a_direct_path_beside_a_named_one():
    def body(d):
        d.calc(Derivative(d.define("L", d.define("a", w * x) + w**2), w)).by(dk.chain_rule())

    with pytest.raises(dk.InputError, match="L depends on w directly as well as through a"):
        written(body).check()


@pytest.mark.parametrize(
    ("start", "rule"),
    [
        (x**3 + x, dk.complete_square(x)),
        ((x + 1) ** 2 + 3, dk.complete_square(x)),
        (Derivative(x**2, x), dk.chain_rule()),
        (Sum(u[i], (i, 1, K)), dk.use_totals()),
        (Sum(theta[i], (i, 1, N)), dk.use_totals()),
        (Sum(u[i], (i, 1, K)), dk.eliminate(u[K])),
        (x / s, dk.clear_denominators()),
    ],
)
def test_a_rule_with_nothing_to_do_says_so(start, rule):
    with pytest.raises(dk.InputError, match=f"{rule.name} does not apply"):
        written(lambda d: d.calc(start).by(rule)).check()


def test_put_into_needs_an_equation_that_has_the_variable():
    def body(d):
        d.suppose(Eq(x, 1)).by(dk.put_into(d.suppose(Eq(y + w, 2))))

    with pytest.raises(dk.InputError, match="put_into does not apply"):
        written(body).check()
    with pytest.raises(dk.InputError, match="an earlier line"):
        written(lambda d: d.suppose(Eq(x, 1)).by(dk.put_into(x))).check()


def test_a_total_may_come_from_a_result():
    ones = written(lambda d: d.calc(Sum(2 * i - 1, (i, 1, N))).equals(N**2))
    wrong = written(lambda d: d.calc(Sum(2 * i - 1, (i, 1, N))).equals(N**3))
    start = Sum(2 * i - 1, (i, 1, N)) / N
    assert proved(lambda d: d.calc(start).by(dk.use_totals(ones)))[0].endswith(r"\frac{N^2}{N}")
    assert not written(lambda d: d.calc(start).by(dk.use_totals(wrong))).check()


def test_an_exponent_that_is_brought_down_stands_in_front():
    lines = proved(lambda d: d.calc(Derivative(s**K * (s + 1) ** N, s)).by(dk.differentiate()))
    assert "K s^{K-1} (s + 1)^N" in lines[0]
    assert "N s^K (s + 1)^{N-1}" in lines[0]


def test_a_maximum_under_a_model_is_not_subject_to_the_model():
    def body(d):
        d.assume(dk.model(dk.follows(x, dk.Normal(mu, 1))))
        d.maximum(log(dk.function("p")(x, given=mu)), at={mu: x})

    (row,) = written(body).lines
    assert "subject to" not in row.qualifier
