"""What the engines read besides the source that they are given."""

from dataclasses import dataclass, field

from ..fonts import InstalledFonts


@dataclass
class Reads:
    """A PDF would come out the same again while these stay as they are, if they are `complete`.

    `files` were read, or looked for in vain. `folders` were searched.
    """

    fonts: InstalledFonts
    files: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    complete: bool = True
