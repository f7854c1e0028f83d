import ast
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_wheel_builds_pdfs_with_no_tex_and_no_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    script = (
        "import derivekit.cli, derivekit_templates, derivekit_verify\n"
        "for each in (derivekit, derivekit_templates, derivekit_verify):\n"
        f"    assert each.__file__.startswith({str(site)!r})\n"
        "derivekit.cli.main(['build', 'dirichlet-categorical'])"
    )
    environment = os.environ | {"PYTHONPATH": str(site), "PATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    for edition in ("handout", "solutions"):
        pdf = tmp_path / "out" / edition / f"dirichlet-categorical-{edition}.pdf"
        assert pdf.read_bytes().startswith(b"%PDF")
        assert pdf.with_suffix(".tex").exists()


@pytest.mark.parametrize("package", ["verify/derivekit_verify", "templates/derivekit_templates"])
def test_the_inner_packages_import_no_other(package):
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            ours = {name.partition(".")[0] for name in names if name.startswith("derivekit")}
            assert ours <= {Path(package).name}, file
