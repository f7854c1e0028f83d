"""A law's formula keeps clear of the author's letters, and uses the author's index."""

import pytest

import derivekit as dk

K, k = dk.integer("K", at_least=2), dk.positive("k")
i, x, p = dk.indices("i"), dk.real("x"), dk.function("p")
theta = dk.simplex("theta", K)
roll = dk.follows(x, dk.Categorical(dk.dots(theta[i], (i, 1, K))))


@pytest.mark.parametrize(("chance", "status"), [(1 / K, "proved"), (2 / K, "refuted")])
def test_a_parameter_called_k_is_not_the_index_of_the_formula(chance, status):
    @dk.derivation("A fair die, on average")
    def result(d):
        d.assume(dk.model(dk.follows(theta, dk.Dirichlet(dk.dots(k, (i, 1, K)))), roll))
        d.calc(dk.P(dk.Eq(x, 1))).equals(chance)

    assert result.check().status == status


def test_a_density_runs_over_the_index_that_lists_its_arguments():
    @dk.derivation("One roll")
    def result(d):
        d.assume(dk.model(roll))
        d.calc(p(x, given=theta)).by(dk.densities())

    assert result.lines[0].right == r"\prod_{i=1}^{K} \theta_i^{[x = i]}"
    assert result.check().status == "proved"
