"""Write a derivation once; have every step checked and printed as a worked solution.

Names are imported when first used, so that the command line starts at once.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derivekit.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Python asks for a submodule here before it imports one.
    if name != "__all__" and (name.startswith("_") or find_spec(f"derivekit.{name}")):
        raise AttributeError(name)
    return getattr(import_module("derivekit.api"), name)
