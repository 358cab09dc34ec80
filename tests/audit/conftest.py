from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest

import verify


@pytest.fixture
def claims(tmp_path):
    """Write a claims file, and give its path."""

    def write(text, name="paper.claims"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def audit(claims):
    """Audit some text, on workers that the tests share."""

    def run(text, **options):
        with ThreadPoolExecutor(1) as executor:
            return verify.run_audit(claims(text), executor=executor, **{"cache": False, **options})

    return run
