"""Samples pass an equation between analytic expressions, and refute only with a known value."""

import pytest

from derivekit import check
from derivekit_verify import exact
from derivekit_verify.verdicts import Unknown

N = r"n \in \mathbb{N}"


@pytest.mark.parametrize(
    ("step", "assume"),
    [
        (r"\int_0^\infty \frac{\sin x}{x} dx = \frac{\pi}{2}", []),
        (r"\int_0^1 \frac{1-x^a}{1-x} dx = \psi(a+1) - \psi(1)", ["a > 0"]),
        (r"\frac{d}{dx} x |x| = 2 |x|", []),
        (r"\int_0^1 e^{x^2} dx < 1.5", []),
        (r"\int_0^1 [(x - 0.3)^4 < 10^{-16}] dx = 0.0002", []),
    ],
)
def test_samples_suffice(step, assume):
    assert check(step, assume)


@pytest.mark.parametrize(
    ("step", "assume", "cause"),
    [
        (r"x^2 \ge 0", [], "an inequality"),
        (r"x^2 + 1 \ne 0", [], "an inequality"),
        (r"\arg\max_x -x^2 = 0", [], "a maximum"),
        (r"\sum_{k=1}^\infty k^{-2} < \infty", [], "convergence"),
        (r"x^3 = 8 \implies x = 2", [], "solutions that no sample found"),
        (r"\lim_{n \to \infty} \lfloor n x \rfloor / n = x", [], "jumps"),
        (r"\lfloor x + 1 \rfloor = \lfloor x \rfloor + 1", [], "every step"),
        (r"|\log \log x - 9| = 9 - \log \log x", ["x > 3"], "none had"),
        (r"\lim_{n \to \infty} (e x^{-1} \log x)^n = 0", ["x > 1"], "change its formula"),
        (r"\lim_{n \to \infty} (4 x / (x^2 + 4))^n = 0", [r"0 < x < 1"], "a single rate"),
    ],
)
def test_samples_do_not_suffice(step, assume, cause, monkeypatch):
    monkeypatch.setattr(exact, "prove", lambda *_, **__: Unknown(""))
    verdict = check(step, assume)
    assert verdict.status == "undecided"
    assert "held at every sample" in verdict.reason
    assert cause in verdict.reason


@pytest.mark.parametrize(
    ("step", "assume"),
    [
        (r"\log(1 + e^{x + 500}) = x + 500", ["x > 0"]),
        (r"\Phi(x) = 1", ["x > 60"]),
        (r"\int_{-1}^1 \frac{e^{-x^2/(2 s^2)}}{s \sqrt{2 \pi}} dx = 1", ["0 < s < 0.05"]),
        (r"\sum_{k=1}^\infty \frac{1}{k^2 + a^2} = \frac{\pi}{2a} - \frac{1}{2a^2}", ["a > 30"]),
        (r"\sum_{k=0}^{n + 60} \frac{1}{k!} = e", [N]),
        (r"\lim_{x \to \infty} \frac{(\log x)^{300}}{x^{0.0001}} = \infty", []),
    ],
)
def test_a_small_or_late_difference_does_not_pass(step, assume):
    assert not check(step, assume)


@pytest.mark.parametrize(
    ("step", "assume"),
    [
        (r"\lim_{x \to \infty} \frac{(\log x)^{300}}{x^{0.0001}} = 0", []),
        (r"\int_2^\infty \frac{(\log x)^{200}}{x^{1.01}} dx < \infty", []),
        (r"\log(x + 1) > \log x", ["x > 0"]),
        (r"\arctan x < \pi/2", []),
    ],
)
def test_a_value_that_is_not_known_does_not_refute(step, assume):
    assert check(step, assume).status != "refuted"


def test_an_inequality_is_tried_far_out():
    assert check(r"\log x \le 100", "x > 1").status == "refuted"
