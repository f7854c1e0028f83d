"""Checking the steps of a build, with the verdicts of earlier builds."""

from collections.abc import Iterable, Iterator, MutableMapping
from functools import cache, partial
from pathlib import Path

from derivekit.authoring.derivation import Derivation
from derivekit.authoring.working import Report
from derivekit.building.cache import Store
from derivekit.building.request import CheckFailed
from derivekit.parallel import ordered_map
from derivekit_verify.proofs import Obligation, discharge
from derivekit_verify.verdicts import Verdict


class Verdicts(MutableMapping[str, Verdict]):
    """Verdicts by the hash of all that they depend on. A step that fails is never stored."""

    def __init__(self, folder: Path) -> None:
        self._held = Store("verdict", folder)
        self._failed: dict[str, Verdict] = {}

    def __getitem__(self, key: str) -> Verdict:
        if key in self._failed:
            return self._failed[key]
        status, reason, facts = self._held[key]
        return Verdict(status, reason, tuple(facts))

    def __setitem__(self, key: str, verdict: Verdict) -> None:
        if verdict.holds:
            self._held[key] = verdict.status, verdict.reason, verdict.facts
        else:
            self._failed[key] = verdict

    def __delitem__(self, key: str) -> None:
        self._failed.pop(key, None)
        del self._held[key]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._held, *self._failed])

    def __len__(self) -> int:
        return len(self._held) + len(self._failed)


_verdicts = cache(Verdicts)


def checked(
    derivations: Iterable[Derivation], folder: Path, jobs: int | None = 1, where: str = ""
) -> Report:
    """The verdict on each step, all of which hold: otherwise this raises `CheckFailed`."""
    steps = [step for derivation in derivations for step in derivation.steps]
    posed = {step.obligation.digest: step.obligation for step in steps}
    stored = _verdicts(folder)
    known = {key: verdict for key in posed if (verdict := stored.get(key)) is not None}
    new = [obligation for key, obligation in posed.items() if key not in known]
    decide = partial(_decide, folder)
    verdicts = map(decide, new) if jobs == 1 else ordered_map(decide, new, unit="step", jobs=jobs)
    known.update(zip((each.digest for each in new), verdicts, strict=True))
    report = Report(tuple((step, known[step.obligation.digest]) for step in steps))
    if steps and not report:
        from derivekit.checking.findings import Finding, Findings

        raise CheckFailed(Findings([Finding.of_step(*pair) for pair in report.verdicts]), where)
    return report


def _decide(folder: Path, obligation: Obligation) -> Verdict:
    return discharge(obligation, _verdicts(folder))
