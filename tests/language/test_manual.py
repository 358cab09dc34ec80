"""The examples and figures of the manual's pages on the language are true."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from verify.cli import main
from verify.language import limits
from verify.language.parser import read_statement
from verify.language.terms import BUILT_IN
from verify.search.settle import settle

DOCS = Path(__file__).parents[2] / "docs"
LANGUAGE = (DOCS / "language.md").read_text(encoding="utf-8")
CLAIMS_FILES = (DOCS / "claims-files.md").read_text(encoding="utf-8")


def blocks(page, kind):
    return re.findall(rf"(?s)```{kind}\n(.*?)```", page)


def rows(heading):
    table = LANGUAGE[LANGUAGE.index(f"| {heading} |") :].partition("\n\n")[0]
    return [row.strip("| ").split(" | ") for row in table.splitlines()[2:]]


@pytest.mark.parametrize("text", "".join(blocks(LANGUAGE, "statements")).splitlines())
def test_statements_are_proved(text):
    assert settle(read_statement(text)).theorem


@pytest.mark.parametrize(("written", "echo"), rows("Written"))
def test_notation_is_understood_as_shown(written, echo):
    assert read_statement(written.strip("`")).text == echo.strip("`")


def test_the_listed_functions_exist():
    listed = " ".join(re.findall(r"`(.*?)`", " ".join(names for _, names in rows("Functions"))))
    assert set(re.sub(r"\(.*?\)", "", listed).split()) <= BUILT_IN


def test_the_stated_limits_are_those_in_force():
    stated = [int(figure.replace(",", "")) for _, figure in rows("What")]
    names = [name for name in vars(limits) if name.isupper() and not name.startswith("PROOF_")]
    assert sorted(stated) == sorted(getattr(limits, name) for name in names)


def test_the_claims_files_pass_their_audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for k, text in enumerate(blocks(CLAIMS_FILES, "claims")):
        Path(f"{k}.claims").write_text(text, encoding="utf-8")
    result = CliRunner().invoke(main, ["audit"])
    assert result.exit_code == 0, result.output
