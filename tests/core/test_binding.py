import pickle

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from derivekit import Derivative, Sum, indices, real, sequence, term
from derivekit_verify import numeric
from derivekit_verify.core.binding import Name, SubstitutionError, canonical, free_names, substitute
from derivekit_verify.core.terms import Add, At, Mul, Neg

j, k = indices("j k")
a, b = real("a b")
x, y = sequence("x y")

small = st.integers(-3, 3).map(term)
trees = st.recursive(
    st.sampled_from([j, k, a]) | small,
    lambda parts: (
        st.tuples(parts, parts).map(Add)
        | st.tuples(parts, parts).map(Mul)
        | parts.map(Neg)
        | st.builds(
            lambda body, index, end: Sum(body, (index, 1, end)),
            parts,
            st.sampled_from([j, k]),
            st.sampled_from([j, k, term(2)]),
        )
    ),
    max_leaves=6,
)


def value(tree, **point):
    return numeric.evaluate(substitute(tree, {term(n): term(v) for n, v in point.items()}))


def test_a_line_is_kept_as_written():
    assert str((a - b) ** 2 / 1) == r"\frac{(a - b)^2}{1}"
    assert str(a - (b - a)) == "a - (b - a)"
    assert a + b != b + a


def test_chained_comparison_is_refused_rather_than_halved():
    with pytest.raises(TypeError, match="two conditions"):
        _ = 0 < a < 1


def test_substitution_renames_the_index_that_it_would_capture():
    result = substitute(Sum(x[k] * y[j], (k, 1, 3)), {j: k})
    assert Name("k") in free_names(result)
    assert canonical(result) == canonical(Sum(x[a] * y[k], (a, 1, 3)))


def test_a_sequence_is_replaced_at_every_index():
    assert substitute(x[j + 1] * x[2], {x[k]: k * a}) == Mul(((j + 1) * a, 2 * a))


def test_substituting_for_the_variable_of_a_derivative_evaluates_it_there():
    assert isinstance(substitute(Derivative(a**2, a), {a: term(3)}), At)
    assert value(Derivative(a**2, a), a=3) == pytest.approx(6)


def test_a_value_does_not_fall_under_a_derivative():
    assert value(substitute(Derivative(a * b, a), {b: a}), a=5) == pytest.approx(5)


def test_a_single_element_cannot_stand_for_its_sequence():
    with pytest.raises(SubstitutionError):
        substitute(x[k], {x[1]: a})


@given(trees, trees)
def test_substituting_then_evaluating_is_evaluating_twice(tree, replacement):
    point = {"j": 2, "k": 3, "a": -1}
    inner = value(replacement, **point)
    assert value(substitute(tree, {a: replacement}), **point) == value(tree, **point | {"a": inner})


@given(trees)
def test_terms_survive_pickling_and_renaming(tree):
    assert pickle.loads(pickle.dumps(tree)) == tree
    assert value(canonical(tree), j=2, k=1, a=3) == value(tree, j=2, k=1, a=3)


@given(trees)
def test_sympy_round_trip_keeps_the_value(tree):
    back = term(sympy.sympify(tree.to_sympy()))
    assert value(back, j=2, k=3, a=5) == value(tree, j=2, k=3, a=5)


def test_sympy_expressions_come_back_in_textbook_order():
    u, mu = sympy.symbols("x mu")
    assert str(term((u - mu) ** 2 / 2)) == r"\frac{(x - \mu)^2}{2}"
    assert str(term(1 - u)) == "1 - x"
