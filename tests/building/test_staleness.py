"""After any change, a build must give the bytes that it would give with no cache."""

import os
import shutil
import subprocess
import sys

import pytest

from derivekit import library_state

TYPESET = """
from derivekit import *
sheet = Sheet("T", course=Course({}))
sheet.question("Q").answer("A")
"""
DRAWN = """
import decimal, random
import numpy as np
from derivekit import *
{setting}
def draw(fig):
    fig.subplots().set_title(str({shown}))
sheet = Sheet("T")
sheet.question("Q", figure(draw, alt="A title"))
"""
CLASS = """
import itertools, random
import numpy as np
from derivekit import *
sheet = Sheet("T")
sheet.parameter("a", 1, accepts=Integers(), draw=Integers(1, 10**6))
{setting}
@sheet.with_parameters
def ask(a):
    sheet.question(f"{{a}} and {{{shown}}}")
"""


@pytest.fixture
def rebuild(folder, monkeypatch, tmp_path):
    """Build, and check that something changed and that a cold build agrees."""

    def rebuild(*arguments):
        assert "nothing changed" not in folder.run("build", *arguments)
        with monkeypatch.context() as patch:
            patch.setenv("DERIVEKIT_CACHE", str(tmp_path / "cold" / "cache"))
            folder.run("build", *arguments, "-o", str(tmp_path / "cold" / "out"))
        assert folder.files() == folder.files(tmp_path / "cold" / "out")
        shutil.rmtree(tmp_path / "cold")

    return rebuild


@pytest.mark.parametrize(
    ("preamble", "before", "after"),
    [
        (r"\input{HERE/word.tex}", "word.tex", "word.tex"),
        (r"\usepackage{word}", "first/word.sty", "first/word.sty"),
        (r"\usepackage{word}", "second/word.sty", "first/below/word.sty"),
        (r"\def\word{}\InputIfFileExists{HERE/word}{}{}", "other.tex", "word.tex"),
    ],
)
def test_what_latex_reads_or_looks_for(
    latex, folder, rebuild, monkeypatch, tmp_path, preamble, before, after
):
    here = tmp_path / "tex"
    monkeypatch.setenv("TEXINPUTS", os.pathsep.join([f"{here}/first//", f"{here}/second", ""]))
    preamble = preamble.replace("HERE", here.as_posix()) + r"\AtBeginDocument{\word}"
    folder.write("s.py", TYPESET.format(f"latex_preamble={preamble!r}"))
    for name, word in ((before, "apple"), (after, "zebra")):
        folder.write(here / name, rf"\def\word{{{word}}}")
        rebuild("s.py", "--edition", "handout")


def test_latex_is_not_run_again_for_nothing(latex, folder, monkeypatch):
    folder.write("s.py", TYPESET.format(r"latex_preamble=r'\usepackage{bm}'"))
    folder.run("build", "s.py")
    monkeypatch.delattr(subprocess, "run")
    assert "nothing changed" in folder.run("build", "s.py")
    folder.edit("s.py", "sheet =", "# A comment.\nsheet =")
    assert "nothing changed" in folder.run("build", "s.py")


@pytest.mark.parametrize("place", ["parts", ".parts", "linked"])
def test_what_typst_reads(folder, rebuild, place):
    folder.write("look/sheet.html.j2", "")
    if place == "linked":
        (folder.path / "elsewhere").mkdir()
        try:
            (folder.path / "look/linked").symlink_to(folder.path / "elsewhere")
        except OSError:
            pytest.skip("no links")
    look = f"templates='look', typst_preamble='#include \"{place}/word.typ\"'"
    folder.write("s.py", TYPESET.format(look))
    for word in ("apple", "zebra"):
        folder.write(f"look/{place}/word.typ", word)
        rebuild("s.py", "--edition", "handout")


@pytest.mark.parametrize(
    ("setting", "shown"),
    [
        ("np.random.seed({})", "np.random.rand()"),
        ("random.seed({})", "random.random()"),
        ("rng = np.random.default_rng({})", "rng.random()"),
        ("np.set_printoptions(precision={})", "np.array([1 / 3])"),
        ("decimal.getcontext().prec = {}", "decimal.Decimal(1) / 3"),
        ("import mpmath; mpmath.mp.dps = {}", "mpmath.mpf(1) / 3"),
        ("import pypdf; pypdf.WORD = 'a' * {}", "pypdf.WORD"),
    ],
)
def test_state_that_a_figure_depends_on(folder, rebuild, setting, shown):
    before = library_state.current()
    for number in (2, 5):
        folder.write("s.py", DRAWN.format(setting=setting.format(number), shown=shown))
        rebuild("s.py", "--format", "tex")
    assert not library_state.has_changed(before)


def test_one_files_seed_does_not_reach_another(folder):
    for name, seed in (("a.py", 1), ("b.py", 2)):
        folder.write(name, DRAWN.format(setting=f"random.seed({seed})", shown="random.random()"))
    folder.build("a.py", "-o", "alone")
    folder.build("a.py", "b.py")
    assert folder.files("alone").items() <= folder.files().items()


@pytest.mark.parametrize(
    ("setting", "shown"),
    [
        ("np.random.seed(1)", "np.random.rand()"),
        ("rng = np.random.default_rng(1)", "rng.random()"),
        ("draw = (lambda rng: lambda: rng.random())(random.Random(1))", "draw()"),
        ("numbers = (n for n in range(99))", "next(numbers)"),
        ("numbers = [*range(99)]", "numbers.pop()"),
    ],
)
def test_state_that_one_student_leaves_for_the_next(folder, rebuild, monkeypatch, setting, shown):
    monkeypatch.setenv("DERIVEKIT_JOBS", "2")
    monkeypatch.setattr("derivekit.parallel.SECONDS_OF_TRIAL", 0)
    monkeypatch.setattr("derivekit.parallel.SECONDS_PER_WORKER", 1e-9)
    monkeypatch.setattr("derivekit.building.plans.COPIES_IN_A_BATCH", 1)
    folder.write("s.py", CLASS.format(setting=setting, shown=shown))
    for number in "68":
        rebuild("s.py", "--format", "tex", "--variants", number)


@pytest.mark.parametrize(
    "expression",
    [
        "os.path.exists('far/flag')",
        "os.path.getsize('far/size') > 0",
        "ThreadPoolExecutor().submit(Path('far/size').read_text).result()",
    ],
)
def test_what_cannot_be_seen_is_run_again(folder, rebuild, expression):
    imports = "import os\nfrom pathlib import Path\n"
    imports += "from concurrent.futures import *\n" * ("Thread" in expression)
    folder.write("s.py", imports + TYPESET.format("") + f"sheet.text('is ' + str({expression}))")
    folder.write("far/size", "")
    rebuild("s.py", "--format", "tex")
    folder.write("far/flag", "")
    folder.write("far/size", "some")
    rebuild("s.py", "--format", "tex")


def test_a_sheet_that_uses_an_unknown_package_is_always_run(folder):
    folder.write("s.py", "import tqdm\nprint('running')" + TYPESET.format(""))
    assert all("running" in folder.build("s.py") for _ in range(2))


def test_a_new_process_has_the_settings_that_are_taken_as_usual():
    code = "import decimal, mpmath, numpy; from derivekit.library_state import *; print(settings())"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"{}"
