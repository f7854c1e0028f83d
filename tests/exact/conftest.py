import pytest

from derivekit_verify.exact.search import probes


@pytest.fixture
def unprobed(monkeypatch):
    """Let false goals reach the rules, which trial points would otherwise turn away."""
    monkeypatch.setattr(probes, "is_futile", lambda *_: False)
