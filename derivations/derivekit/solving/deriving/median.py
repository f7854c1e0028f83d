"""A sum of absolute deviations has no derivative to set to zero. It is least at a median."""

from fractions import Fraction

from derivekit.authoring.known import Known
from derivekit.authoring.writer import Writer
from derivekit.notation.tidy import addends
from derivekit.solving.algebra.desk import Desk
from derivekit.solving.algebra.names import decorated
from derivekit.solving.model import mentions
from derivekit_verify.core.binding import substitute
from derivekit_verify.core.terms import ONE, ForAll, Function, Indexed, Sum, Symbol, Term, as_term


def is_best(desk: Desk, objective: Term, parameter: Symbol) -> bool:
    """Whether the objective is a negative multiple of `Σ |x_n - θ|`."""
    varying = [each for each in addends(objective) if mentions(each, [parameter])]
    if len(varying) != 1:
        return False
    weight = desk.read(desk.write(varying[0]) / desk.write(_distances(desk, parameter)))
    return not mentions(weight, [parameter]) and desk.sign(weight) < 0


def _distances(desk: Desk, point: Term) -> Sum:
    return desk.model.summed(abs(desk.model.data - point))


def derive(d: Writer, desk: Desk, objective: Term, parameter: Symbol) -> tuple[Term, Known]:
    """The median, and the line which says that no point is nearer to the data."""
    model = desk.model
    n, size = model.index, model.size

    def x(place: Term) -> Term:
        return Indexed(model.data.name, (place,))

    def halved(body: Term) -> Term:
        return as_term(Fraction(1, 2)) * Sum(body, n, ONE, size)

    middle = (x(Function(kind, ((size + 1) / 2,))) for kind in ("floor", "ceiling"))
    median = desk.statistic((next(middle) + next(middle)) / 2, decorated(model.data, "tilde"), "m")
    distances, partner = _distances(desk, parameter), x(size + 1 - n)
    d.say(
        f"${objective}$ is largest where ${distances}$ is smallest. That sum has corners, so we "
        "do not differentiate. Number the observations in increasing order, with the median"
    )
    d.assume(ForAll(x(n) <= x(n + 1), n, ONE, size - 1))
    d.define(desk.names.definition(median))
    d.say(
        "Pair the smallest with the largest, the second smallest with the second largest, and so "
        "on."
    )
    c = d.calc(distances)
    c.equals(
        halved(abs(x(n) - parameter) + abs(partner - parameter)), because="each term appears twice"
    )
    c.at_least(halved(abs(partner - x(n))), because="the triangle inequality", gap=True)
    nearest = c.equals(
        substitute(distances, {parameter: median}), because=f"${median}$ lies between each pair"
    )
    return median, nearest
