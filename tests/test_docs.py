"""The examples in the manual, and in the docstrings of the public functions, do what they show."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import verify
from verify.audit import api, points
from verify.cli import main

ROOT = Path(__file__).parents[1]
FENCE = re.compile(r"^```(claims|console|pycon) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if FENCE.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    names = {"__name__": "example"}
    for kind, name, text in FENCE.findall(page.read_text("utf-8")):
        if kind == "claims":
            Path(name or "example.claims").write_text(text, "utf-8")
        elif kind == "console":
            for command in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                run_command(*command.split("\n", 1))
        else:
            example = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs


def run_command(line, shown):
    program, *arguments = shlex.split(line)
    run = CliRunner().invoke(main, arguments)
    assert program == "verify" and run.exit_code != 4, run.output
    printed = run.output if run.exit_code == 2 else run.stdout
    assert doctest.OutputChecker().check_output(shown.strip(), printed.strip(), doctest.ELLIPSIS), (
        printed
    )


@pytest.mark.parametrize("module", [verify, api, points])
def test_the_examples_of_a_module(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed
