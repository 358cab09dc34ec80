import os
import shutil

import pytest

from verify import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
COUNT_SHOWN = "all => all.filter(one => one.checkVisibility()).length"

pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("VERIFY_REQUIRE_BROWSER")), reason="needs chromium on the PATH"
)


def test_a_reader_can_filter_open_and_follow_a_thousand_claims(report, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    [path] = write_report(report(more=996), tmp_path, formats=["html"])
    requests, complaints = [], []
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-quic"]
        ).new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(path.as_uri())
        assert page.eval_on_selector_all(".glance .row", COUNT_SHOWN) == 1000

        page.check("#show-refuted")
        assert page.eval_on_selector_all(".glance .row", COUNT_SHOWN) == 1
        assert page.eval_on_selector_all("article", COUNT_SHOWN) == 1

        page.locator(".graph text", has_text="lemma").click()
        expect(page.locator("#claim-lemma")).to_be_in_viewport()
        expect(page.locator("#claim-lemma mfrac")).to_be_visible()

        step = page.locator("#claim-lemma p", has_text="Step 19")
        expect(step).to_be_hidden()
        page.click("#claim-lemma summary")
        expect(step).to_be_visible()
    assert (requests, complaints) == ([path.as_uri()], [])
