"""Points at which a refuted claim holds and fails, against which repairs are first tried."""

from collections.abc import Iterable
from contextlib import suppress

from derivekit_verify.numeric import plans
from derivekit_verify.numeric.comparison import Failure, Result
from derivekit_verify.numeric.drawing import Style
from derivekit_verify.numeric.effort import Unsure
from derivekit_verify.numeric.points import Point, Rejected
from derivekit_verify.numeric.search import Search
from derivekit_verify.problem import Problem

WORK = 100_000
PLAIN = (
    Style("generic", 2, full=True, signs="unit"),
    Style("generic", 3, full=True, signs="positive"),
    Style("generic", 1, full=True),
    Style("large", 2, full=True, signs="positive", decades=1),
    Style("round", 2, full=True),
)


class Survey:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.search = Search(problem, WORK)
        self.held: list[Point] = []
        self.failed: list[Point] = []
        # Failures at which both sides have a value.
        self.unequal: list[Point] = []
        self.visit(PLAIN)

    def visit(self, styles: Iterable[Style]) -> None:
        for style in styles:
            for point in self.search.points(style):
                with suppress(Rejected, Unsure):
                    outcome = self.search.attempt(point, work=WORK / 5)
                    if isinstance(outcome, Failure):
                        self.failed.append(point)
                        self.unequal += [] if outcome.one_sided else [point]
                    elif outcome is Result.HELD:
                        self.held.append(point)
                    else:
                        continue
                break


def holds_briefly(problem: Problem) -> bool:
    """Whether the claim holds at the essential samples."""
    search = Search(problem, WORK)
    styles = plans.ESSENTIAL[:8] if search.analytic else plans.ESSENTIAL
    return not any(map(search.try_style, styles)) and len(search.tally.held) >= 3
