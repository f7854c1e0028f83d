"""Lemmas, induction and circularity: the places where a wrong argument could slip through."""

import pytest

import derivekit as dk
from derivekit import Eq, Integral, Sum, beta, cite, derivation, exp, gamma, oo, sqrt, unfold
from derivekit.library.gamma_function.recurrence import gamma_recurrence

x, y, u = dk.positive("x y u")
r, s = dk.real("r s")
N = dk.integer("N", at_least=0)
i = dk.indices("i")


def only(result):
    return result.check().verdicts[-1][1]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (gamma(x + 1), x * gamma(x)),
        (gamma(y + 2) / gamma(y + 1), y + 1),
        (gamma(1), 1),
        (beta(x, y), gamma(x) * gamma(y) / gamma(x + y)),
    ],
    ids=str,
)
def test_a_fact_may_not_prove_itself(left, right):
    @derivation("Circular")
    def circular(d):
        d.calc(left).equals(right, because="well known")

    assert only(circular).status == "undecided"
    assert only(circular).reason.startswith("circular")


def test_a_fact_may_not_hide_behind_its_definition():
    @derivation("Circular")
    def circular(d):
        c = d.calc(gamma(x + 1))
        c.by(unfold(gamma))
        c.equals(x * Integral(exp(-u) * u ** (x - 1), (u, 0, oo)), because="evidently")
        c.by(dk.fold(gamma))

    assert [v.status for _, v in circular.check().verdicts] == ["proved", "undecided", "proved"]


def test_a_fact_may_not_come_in_through_a_lemma():
    @derivation("An application")
    def application(d):
        d.calc(gamma(x + 1) + y).equals(x * gamma(x) + y)

    @derivation("Circular")
    def circular(d):
        d.show(Eq(gamma(x + 1) + y, x * gamma(x) + y), using=application).by(dk.subtract(y))

    assert not circular.check()


def test_a_result_may_not_be_assumed_or_cite_itself():
    @derivation("Assumed")
    def assumed(d):
        d.assume(Eq(r**2, s))
        d.calc(r**2).equals(s)

    @derivation("Self-cited")
    def self_cited(d):
        d.calc(r).equals(r + 0, using=self_cited)

    for each in (assumed, self_cited):
        with pytest.raises(dk.InputError, match="circular"):
            each.check()


@derivation("Root of a square")
def root_of_square(d):
    d.calc(sqrt(x**2)).equals(x)


def test_a_lemma_keeps_its_assumptions():
    @derivation("Misapplied")
    def misapplied(d):
        d.calc(sqrt(r**2)).by(cite(root_of_square))

    assert only(misapplied).status == "refuted"


def test_a_lemma_does_not_lend_its_assumptions_to_a_variable_of_the_same_name():
    @derivation("Misapplied")
    def misapplied(d):
        d.calc(sqrt(dk.real("x") ** 2)).by(cite(root_of_square))

    assert only(misapplied).status == "refuted"


def test_a_true_step_with_a_lemma_that_does_not_cover_it_is_no_pass():
    @derivation("Outside the lemma")
    def outside(d):
        d.calc(gamma(dk.real("t", between=(-1, 0)) + 1)).by(cite(gamma_recurrence))

    assert only(outside).status == "undecided"
    assert "needs t > 0" in only(outside).reason


def test_a_lemma_applies_under_a_sum_with_the_range_known():
    @derivation("Under a sum")
    def under(d):
        d.calc(Sum(gamma(i + 1), (i, 1, N))).by(cite(gamma_recurrence))

    assert under.check().status == "proved"
    assert under.lemmas == (gamma_recurrence,)


def test_a_step_is_no_stronger_than_its_lemma():
    @derivation("Right by luck")
    def lucky(d):
        c = d.calc((x + y) ** 2)
        c.equals(x**2 + y**2)
        c.equals(x**2 + 2 * x * y + y**2)

    @derivation("Builds on it")
    def builds(d):
        d.calc((x + y) ** 2).by(cite(lucky))

    assert only(builds).status == "undecided"
    assert "Right by luck" in only(builds).reason


def test_a_premise_travels_with_what_was_derived_from_it():
    @derivation("If")
    def conditional(d):
        d.suppose(Eq(2 * r - s, 0)).by(dk.solve_for(s))

    @derivation("Forgets the premise")
    def forgetful(d):
        d.calc(s).equals(2 * r, using=conditional)

    assert conditional.check()
    assert only(forgetful).status == "refuted"


def test_an_equation_between_undefined_sides_does_not_follow():
    @derivation("Reciprocals")
    def reciprocals(d):
        d.suppose(Eq(r, s)).gives(Eq(1 / r, 1 / s))

    assert only(reciprocals).status == "refuted"


def odd_numbers(closed_form):
    @derivation("Odd numbers")
    def by_induction(d):
        proof = d.induct(Eq(Sum(2 * i - 1, (i, 1, N)), closed_form(N)), on=N)
        proof.base().equals(0)
        c = proof.step()
        c.by(dk.peel())
        c.by(cite(proof.hypothesis))
        c.equals(closed_form(N + 1))
        proof.conclude()

    return by_induction


def test_induction():
    right = odd_numbers(lambda n: n**2)
    assert right.check().status == "proved"
    assert "induction" in only(right).facts


def test_induction_with_a_sound_step_and_a_false_base_is_refuted():
    assert only(odd_numbers(lambda n: n**2 + 1)).status == "refuted"


def test_opposite_bounds_do_not_chain():
    @derivation("Zigzag")
    def zigzag(d):
        c = d.calc(x)
        c.at_most(x + 1)
        c.at_least(0)

    with pytest.raises(dk.InputError, match="nothing follows"):
        zigzag.check()


@pytest.mark.parametrize(("best", "status"), [(1, "proved"), (dk.Rational(1001, 1000), "refuted")])
def test_maximum(best, status):
    @derivation("Peak")
    def peak(d):
        d.maximum(x * exp(-x), at={x: best})

    assert only(peak).status == status


def test_being_stationary_does_not_make_a_point_the_maximum():
    @derivation("A minimum")
    def minimum(d):
        found = d.suppose(Eq(2 * r, 0)).by(dk.solve_for(r))
        d.maximum(r**2, at={r: 0}, using=found)

    assert only(minimum).status == "refuted"


def test_the_declaration_of_a_dummy_assumes_nothing():
    @derivation("Unordered limits")
    def unordered(d):
        d.calc(Integral(1, (dk.real("t", between=(r, s)), r, s))).equals(abs(s - r))

    assert only(unordered).status == "refuted"


def test_a_lemma_lends_only_the_names_in_its_result():
    @derivation("With a name of its own")
    def lemma(d):
        half = d.define("m", x / 2)
        c = d.calc(x + x)
        c.equals(4 * half)
        c.equals(2 * x)

    @derivation("With another m")
    def other(d):
        d.calc(x + x).by(cite(lemma))
        d.calc("2 m").equals(x)

    assert only(other).status == "refuted"


def test_a_fact_about_one_element_or_a_disguised_assumption_is_circular_too():
    @derivation("For an element")
    def element(d):
        a = dk.sequence("a", above=0)[i]
        d.calc(gamma(a + 1)).equals(a * gamma(a))

    @derivation("Assumed")
    def assumed(d):
        d.assume(Eq(gamma(x + 1) / gamma(x), x))
        d.calc(gamma(x + 1)).equals(x * gamma(x))

    assert all(only(each).reason.startswith("circular") for each in (element, assumed))


def test_rounding_ends_a_calculation():
    @derivation("More places")
    def more_places(d):
        c = d.calc(dk.Rational(1, 3))
        c.approximately("0.3")
        c.equals("0.3000")

    with pytest.raises(dk.InputError, match="nothing follows"):
        more_places.check()
