"""The page and the notebook view, in a real browser."""

import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from public_data import out_of_reach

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
    events, opened = [], []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)

    def open_page():
        opened.append(address)
        page.goto(address)
        return page

    yield open_page
    page.close()
    assert events == opened


def settle(page):
    """Waits for the events that follow a scroll."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def boxes(locator):
    return locator.evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")


def press(page, key):
    """The focused token's box and details, after a key."""
    page.keyboard.press(key)
    (box,) = boxes(page.locator(":focus"))
    return box, page.locator(":focus").get_attribute("data-title")


def test_tokens_are_described_on_hover_and_focus(inspect, show, story):
    inspect(story, "-t", "punctuation", "-t", "characters", "--html", "page.html")
    page = show()
    splitter = lm.Splitter("punctuation")
    words = splitter.split(story.read_text())
    figures = page.locator(".figures tr").nth(1).inner_text().split()
    assert figures[:3] == ["punctuation", f"{len(words):,}", f"{len(set(words))}"]
    tokens, tip = page.locator(".lm-token"), page.locator("#tip")
    assert not tip.is_visible()
    tokens.nth(3).hover()
    (number,) = splitter.scan("card").ids
    kind = f"type {splitter.types[number]}\ntype id {number}"
    assert tip.inner_text() == f"card\n{kind}\nposition 12–16"
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert tip.is_visible()
    assert re.fullmatch(r"was\n.*position 6–9", tip.inner_text(), re.DOTALL)
    page.keyboard.press("Tab")
    assert re.fullmatch(r"T\n.*position 0–1", tip.inner_text(), re.DOTALL)
    assert page.locator("svg .line").count() == page.locator("svg rect").count() == 2


def test_each_part_of_a_character_can_be_pointed_at(inspect, show, models):
    inspect("--text", "a数b", "-t", models["bpe"], "--html", "page.html")
    page = show()
    assert page.locator(".lexmill-text").text_content() == "a数b"
    shown = []
    for stripe in page.locator(".lm-shared .lm-token").all():
        stripe.hover()
        shown.append(page.locator("#tip").inner_text().split("\n")[::3])
    assert shown == [[f"‹{byte}›", "position 1–2"] for byte in ("E6", "95", "B0")]


def test_stripes_cover_their_character_at_any_width(inspect, show, models):
    text = "وصلت السفينة إلى الميناء\n灯塔守护人 👩🏽\u200d✈\ufe0f नमस्ते " * 5
    inspect("--text", text, "-t", models["bpe"], "--html", "page.html")
    page = show()
    for width in range(300, 700, 37):
        page.set_viewport_size({"width": width, "height": 600})
        widths = [box["width"] for box in boxes(page.locator(".lm-shared .lm-token"))]
        assert 0.5 < min(widths) < max(widths) < 30


CLUSTERS = ["مُ", "حَ", "مَّ", "د", "❤\ufe0f", "🇯🇵", "स्ते", "ی\u200c", "خ"]


@pytest.mark.parametrize("view", ["page", "notebook"])
def test_a_cluster_stays_whole_over_stripes_in_its_direction(inspect, show, models, view):
    text = "a" + "".join(CLUSTERS)
    if view == "page":
        inspect("--text", text, "-t", models["bpe"], "--html", "page.html")
    else:
        fragment = lm.Tokenizer.load(models["bpe"]).scan(text)._repr_html_()
        Path("page.html").write_text("<meta charset=utf-8>" + fragment, encoding="utf-8")
    page = show()
    shared = page.locator(".lexmill-text .lm-shared")
    assert shared.all_text_contents() == CLUSTERS
    for cluster, element in zip(CLUSTERS, shared.all(), strict=True):
        lefts = [box["left"] for box in boxes(element.locator(".lm-token"))]
        assert len(set(lefts)) == len(cluster.encode())
        assert lefts == sorted(lefts, reverse="\u0600" < cluster < "\u0700")
    assert "a stripe for each token" in page.locator(".lexmill-key").inner_text()


def test_a_token_takes_in_the_marks_that_its_model_drops(inspect, show):
    Path("vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\nم\n##ح\n❤\n", encoding="utf-8")
    inspect("--text", "مُحَ ❤\ufe0f", "-t", "vocab.txt", "--html", "page.html")
    assert show().locator(".lm-token").all_text_contents() == ["مُ", "حَ", "❤\ufe0f"]


def test_direction_controls_are_shown_and_reorder_nothing(inspect, show, models):
    text = "a\u202eb\u2067c\u200fd\u200de\u061cf"
    inspect("--text", text, "-t", models["bpe"], "--html", "page.html")
    page = show()
    assert page.locator(".lexmill-text").text_content() == text.encode("unicode_escape").decode()
    lefts = [box["left"] for box in boxes(page.locator(".lm-token"))]
    assert lefts == sorted(lefts)


@pytest.mark.parametrize("width", [360, 768, 1280])
def test_everything_can_be_read_at_any_width(inspect, show, story, models, width):
    long_name = shutil.copy(models["wordpiece"], "a" * 70 + ".json")
    tokenizers = ["-twords", "-t", models["bpe"], "-t", long_name]
    inspect(story, *["--per", "line"] * (width < 1000), *tokenizers, "--html", "page.html")
    page = show()
    page.set_viewport_size({"width": width, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".card").evaluate_all("a => a.every(e => e.scrollWidth <= e.clientWidth)")
    for row in page.locator(".figures tbody tr").all():
        name, *figures = boxes(row.locator("th, [data-heading]"))
        assert len(figures) >= 4
        for box in figures:
            assert 0 <= box["left"] < box["right"] <= width
            assert 0 <= box["top"] - name["top"] < 320
    heading = "e => getComputedStyle(e, '::before').content"
    own_heading = page.locator("[data-heading]").first.evaluate(heading)
    assert page.locator(".figures thead").is_visible() != (own_heading == '"Tokens"')
    sizes = page.locator("main *").evaluate_all(
        "all => all.map(e => parseFloat(getComputedStyle(e).fontSize)"
        " * (e.matches('text') ? e.getScreenCTM().a : 1))"
    )
    assert min(sizes) >= 11


def test_keys_that_scroll_under_a_resting_mouse_describe_the_focused_token(inspect, show, story):
    inspect(story, "--html", "page.html")
    page = show()
    page.set_viewport_size({"width": 360, "height": 640})
    page.locator(".lm-token").nth(20).hover()
    page.keyboard.press("Tab")
    for key in ["ArrowDown"] * 25 + ["ArrowRight"] * 8 + ["End", "ArrowUp", "Home"]:
        _, details = press(page, key)
        settle(page)
        assert page.locator("#tip").is_visible()
        assert page.locator("#tip").inner_text() == details
        assert page.locator(".described:focus").count() == page.locator(".described").count() == 1
        if key == "End":
            assert page.locator(".sample").evaluate("e => e.scrollTop") > 500
    page.keyboard.press("Escape")
    assert not page.locator("#tip").is_visible()


@pytest.mark.parametrize(
    ("text", "onward", "back"),
    [
        ("وصل one two إلى", "ArrowLeft", "ArrowRight"),
        ("one وصل إلى two", "ArrowRight", "ArrowLeft"),
    ],
)
def test_arrows_follow_the_screen(inspect, show, models, text, onward, back):
    inspect("--text", f"{text}\n{text}", "-t", models["bpe"], "--html", "page.html")
    page = show()
    count = lm.Tokenizer.load(models["bpe"]).count(f"{text}\n{text}")
    visited = [press(page, "Tab")] + [press(page, onward) for _ in range(count - 1)]
    assert len({details for _, details in visited}) == count
    sign = 1 if onward == "ArrowRight" else -1
    steps = [(b["x"] - a["x"], b["y"] - a["y"]) for (a, _), (b, _) in pairwise(visited)]
    assert [down > 10 for across, down in steps if sign * across <= 0] == [True]
    assert [press(page, back) for _ in range(count - 1)] == visited[-2::-1]


def test_one_key_visits_every_token_of_lines_in_both_directions(inspect, show):
    inspect("--text", "one two\nمرحبا بالعالم\nthree four", "--html", "page.html")
    page = show()
    visited = [press(page, "Tab")] + [press(page, "ArrowRight") for _ in range(5)]
    words = [details.split()[0] for _, details in visited]
    assert words == ["one", "two", "بالعالم", "مرحبا", "three", "four"]
    assert [press(page, "ArrowLeft") for _ in range(5)] == visited[-2::-1]


def test_a_token_in_several_clusters_is_one_stop(inspect, show):
    Path("rules.toml").write_text("[rules]\nWORD = '[a-z]+'\nOTHER = '[^a-z]'\n")
    inspect("--text", "cafe\u0301!", "-t", "rules.toml", "--html", "page.html")
    page = show()
    page.keyboard.press("Tab")
    assert page.locator(".described").count() == 2
    assert [press(page, "ArrowRight")[1].split()[0] for _ in range(2)] == ["◌\u0301", "!"]


def test_details_stay_with_their_token_or_close(inspect, show, story):
    inspect(story, "--html", "page.html")
    page = show()
    page.set_viewport_size({"width": 360, "height": 900})
    page.keyboard.press("Tab")
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    for scrolled, in_sight in [(50, True), (300, False), (0, True)]:
        page.locator(".sample").evaluate(f"e => e.scrollTop = {scrolled}")
        settle(page)
        assert page.locator("#tip").is_visible() == in_sight
        if in_sight:
            token, tip = boxes(page.locator(":focus, #tip"))
            assert 0 < tip["top"] - token["bottom"] < 12


def test_details_of_a_very_long_token_are_where_it_is_pointed_at(inspect, show):
    inspect("--text", "long" * 500, "--html", "page.html")
    page = show()
    page.set_viewport_size({"width": 360, "height": 900})
    page.locator(".sample").evaluate("e => e.scrollTop = 340")
    (frame,) = boxes(page.locator(".sample"))
    y = frame["top"] + 6.5 * 34
    page.mouse.move(250, y)
    (tip,) = boxes(page.locator("#tip"))
    assert 0 < tip["top"] - y < 40
    assert 0 <= tip["left"] < 250 < tip["right"] <= 360


def test_lists_have_headings_and_marks_have_a_key(inspect, show, models):
    tokenizers = ["-twords", "-t", models["bpe"], "-t", models["wordpiece"]]
    inspect("--text", "mills 数 数 é", *tokenizers, "--html", "page.html")
    page = show()
    *lists, unknown = (text.split() for text in page.locator(".frequent").all_inner_texts())
    assert [words[:3] for words in lists] == [["Token", "Count", "Share"]] * 3
    assert unknown == ["Text", "Count", "Share", "数", "2", "66.7%", "é", "1", "33.3%"]
    marks = set(page.locator(".lexmill-key dt").all_inner_texts())
    assert marks >= {"‹E0 B8›", "##", "␣", "id", "type id", "spelled", "position"}
    assert not marks & {"▁", "⇥"}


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


def test_light_and_dark(inspect, show, story):
    inspect(story, "--per", "line", "-t", "words", "-t", "characters", "--html", "page.html")
    page = show()

    def brightness(scheme, part):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate(f"getComputedStyle(document.body).{part}")
        return min(map(int, re.findall(r"\d+", colour)))

    assert brightness("light", "color") < 60 < 200 < brightness("light", "backgroundColor")
    assert brightness("dark", "backgroundColor") < 60 < 200 < brightness("dark", "color")


def test_a_large_corpus_makes_a_small_page_with_every_document_in_its_plot(inspect, story):
    story.write_text(story.read_text() * 50 + "word " * 10_000)
    output = inspect(story, "--per", "line", "--html", "page.html")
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
