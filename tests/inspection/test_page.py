"""The page and the notebook view, in a real browser."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from public_data import hub_file, out_of_reach, public_file

import lexmill as lm

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        out_of_reach("Chromium is not on PATH; install it to test the page")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens page.html, which must ask for nothing else and log no error."""
    page = browser.new_page()
    address = (tmp_path / "page.html").as_uri()
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)

    def open_page():
        page.goto(address)
        return page

    yield open_page
    page.close()
    assert events == [address]


def test_tokens_are_described_on_hover_and_focus(inspect, show, story):
    inspect(story, "-t", "punctuation", "-t", "characters", "--html", "page.html")
    page = show()
    assert page.locator(".figures tr").nth(1).inner_text().split()[:3] == [
        "punctuation",
        "11,883",
        "2,192",
    ]
    tokens, tip = page.locator(".lm-token"), page.locator("#tip")
    assert not tip.is_visible()
    tokens.nth(3).hover()
    splitter = lm.Splitter("punctuation")
    (number,) = splitter.scan("card").ids
    assert tip.inner_text() == f"card\ntype {splitter.types[number]}\nid {number}\nposition 12–16"
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert tip.is_visible()
    assert re.fullmatch(r"was\n.*position 6–9", tip.inner_text(), re.DOTALL)
    page.keyboard.press("Tab")
    assert re.fullmatch(r"T\n.*position 0–1", tip.inner_text(), re.DOTALL)
    assert page.locator("svg .line").count() == page.locator("svg rect").count() == 2


def test_each_part_of_a_character_can_be_pointed_at(inspect, show):
    inspect("--text", "a数b", "-t", hub_file("openai-community/gpt2"), "--html", "page.html")
    page = show()
    assert page.locator(".lexmill-text").text_content() == "a数b"
    shown = []
    for stripe in page.locator(".lm-shared .lm-token").all():
        stripe.hover()
        shown.append(page.locator("#tip").inner_text().split("\n")[::3])
    assert shown == [["‹E6 95›", "position 1–2"], ["‹B0›", "position 1–2"]]


def test_stripes_cover_their_character_at_any_width(inspect, show):
    text = "وصلت السفينة إلى الميناء\n灯塔守护人 👩🏽\u200d✈\ufe0f नमस्ते " * 5
    inspect("--text", text, "-t", hub_file("openai-community/gpt2"), "--html", "page.html")
    page = show()
    for width in range(300, 700, 37):
        page.set_viewport_size({"width": width, "height": 600})
        widths = page.locator(".lm-shared .lm-token").evaluate_all(
            "all => all.map(stripe => stripe.getBoundingClientRect().width)"
        )
        assert 0.5 < min(widths) < max(widths) < 30


def test_text_stays_text(inspect, show, hostile):
    name = "<img src=y.png>.txt"
    Path(name).write_text(hostile, encoding="utf-8")
    Path("<img>.toml").write_text("[rules]\nANY = '\\S+'\n")
    inspect(name, name, "-t", "<img>.toml", "-t", "whitespace", "--html", "page.html")
    page = show()
    assert page.title().startswith(name)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    text = page.locator(".lexmill-text").last.text_content()
    assert text.startswith(r"\x1b[31mred")
    assert text.endswith(hostile[hostile.index("evil") :])


def test_light_dark_and_narrow(inspect, show, story):
    inspect(story, "--per", "line", "-t", "words", "-t", "characters", "--html", "page.html")
    page = show()
    page.set_viewport_size({"width": 340, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340

    def brightness(scheme, part):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate(f"getComputedStyle(document.body).{part}")
        return min(map(int, re.findall(r"\d+", colour)))

    assert brightness("light", "color") < 60 < 200 < brightness("light", "backgroundColor")
    assert brightness("dark", "backgroundColor") < 60 < 200 < brightness("dark", "color")


def test_a_large_corpus_makes_a_small_page_with_every_document_in_its_plot(inspect):
    output = inspect(public_file("corpora/prose.jsonl.gz"), "--html", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert len(page) < 100_000
    bars = [int(bar.replace(",", "")) for bar in re.findall(r"<title>([\d,]+) documents? of", page)]
    assert f"\n{sum(bars):,} documents," in output


def test_notebook_view(show, tmp_path, hostile):
    splitter = lm.Splitter("whitespace")
    fragment = splitter.scan(hostile)._repr_html_()
    (tmp_path / "page.html").write_text("<meta charset=utf-8>" + fragment, encoding="utf-8")
    page = show()
    tokens = page.locator(".lm-token")
    assert tokens.all_text_contents()[-5:] == splitter.split(hostile)[-5:]
    assert page.locator("img, script").count() == 0
    assert "position 0–18" in tokens.first.get_attribute("title")
    colours = tokens.evaluate_all("all => all.map(t => getComputedStyle(t).backgroundColor)")
    assert len(set(colours[:5])) == 5


def test_notebook_view_of_a_long_text_is_cut():
    fragment = lm.Splitter().scan("word " * 200_000)._repr_html_()
    assert fragment.count(">word<") == 1000
    assert "200,000 tokens; the first 5,000 of 1,000,000 characters" in fragment


def test_scanning_does_not_import_the_view():
    script = "import sys, lexmill; lexmill.Splitter().scan('a'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "lexmill.scanner.spans" in modules
    assert "lexmill.inspection" not in modules
