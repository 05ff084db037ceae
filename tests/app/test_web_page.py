import shutil
import time
from collections import Counter

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from kinsense.allwords import Tagger
from kinsense.formats import read_dataset
from kinsense.labeler import Corrections
from kinsense.lexicon import Inventory, load_wordnet

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
]
TIMEOUT_MS = 40_000  # The first run compiles tables.


EXECUTABLE_NAMES = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr",)}


@pytest.fixture(scope="module")
def download_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=EXECUTABLE_NAMES)
def browser(request, download_directory):
    if not (path := next(filter(None, map(shutil.which, EXECUTABLE_NAMES[request.param])), None)):
        pytest.skip(f"needs {request.param}")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        if request.param == "firefox":  # This channel drives an unpatched build.
            yield playwright.firefox.launch(
                executable_path=path, channel="moz-firefox", downloads_path=download_directory
            )
        else:
            flags = [*CHROMIUM_FLAGS, "--disable-component-update", "--disable-sync"]
            yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="module")
def context(browser):
    try:
        return browser.new_context()
    except Error as error:
        if "unknown command" not in error.message:
            raise
        pytest.skip("needs a newer Firefox, or Playwright before 1.65")


@pytest.fixture
def page(context):
    """A page that fails the test on a script error, a CSP violation or an external request."""
    page, errors = context.new_page(), []
    page.set_default_timeout(TIMEOUT_MS)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: "status of 4" in message.text or errors.append(message.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or errors.append(request.url))
    yield page
    page.close()
    assert errors == []


def download_dataset(page, directory):
    button = page.locator("#export").get_by_role("button", name="Download")
    if page.context.browser.browser_type.name == "chromium":
        with page.expect_download() as download:
            button.click()
        download.value.save_as(path := directory / f"chromium-{download.value.suggested_filename}")
        return read_dataset(path)
    # Playwright reports no download event from Firefox, which moves the file here once complete.
    path = directory / f"accident-n{page.get_by_label('Format', exact=True).input_value()}"
    button.click()
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not (path.exists() and path.stat().st_size) and time.monotonic() < deadline:
        page.wait_for_timeout(50)
    return read_dataset(path)


def type_number(field, number):
    """Use key events, because `fill` leaves a number field unchanged in Firefox."""
    field.select_text()
    field.press_sequentially(str(number))
    expect(field).to_have_value(str(number))


def open_word(page, server, word="accident", query=""):
    # The first dataset starts the JVM, which can exceed TIMEOUT_MS on a busy machine.
    server.api.post("/api/datasets", json={"word": word, "method": "p1", "per_sense": 1})
    page.goto(f"{server.url}/#explore?word={word}&method=p1&{query}")
    expect(page.locator(".row[aria-current]")).to_be_visible()


def test_review_from_the_keyboard_then_download(page, server, download_directory):
    open_word(page, server)
    page.get_by_label("Sense", exact=True).select_option(index=1)
    expect(page.locator("#more-rows")).to_have_text("Show more (10 left)")
    page.locator(".sentence").first.click()
    page.keyboard.type("ar2aujk")
    expect(page.locator(".verdict")).to_have_text(["accepted", "rejected", "relabelled"])
    expect(page.locator("#counts")).to_contain_text("3 reviewed")
    expect(page.locator(".row").nth(3)).to_have_attribute("aria-current", "true")
    corrections = Corrections(server.directory / "corrections.jsonl")
    assert len(corrections.correct_rows(Inventory().entry("accident"))) == 2

    page.get_by_role("button", name="Export").click()
    page.get_by_label("Format", exact=True).select_option(".csv")
    expect(page.locator("#export code")).to_contain_text("--corrections corrections.jsonl")
    expect(page.locator("#export code")).to_contain_text("--out accident-n.csv")
    assert sum(row.confidence == 1 for row in download_dataset(page, download_directory)) == 2


def test_the_export_has_exactly_the_reviewed_rows(page, server, download_directory):
    open_word(page, server, query="per_sense=5&balance=uniform")
    expect(page.locator(".shortcuts")).to_contain_text("0 none of these")
    page.keyboard.type("rarararaa0")
    expect(page.locator("#counts")).to_contain_text("6 rows · 10 reviewed of 10 · 4 rejected")
    expect(page.locator(".none-sense .row-count")).to_have_text("1 row")
    card_counts = [int(text.split()[0]) for text in page.locator(".row-count").all_inner_texts()]
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#export-counts")).to_contain_text("6 rows · 6 reviewed · 4 rejected")
    dataset = download_dataset(page, download_directory)
    expected = page.locator(".row:not(:has(.rejected)) .sentence").all_inner_texts()
    assert sorted(row.text for row in dataset) == sorted(expected)
    assert list(Counter(dataset.senses).values()) == card_counts
    assert dataset.senses[-1] == "none"


def test_undo_reverses_the_last_action_and_accept_keeps_a_relabelling(page, server):
    open_word(page, server)
    verdicts = page.locator(".verdict")
    page.keyboard.type("a0kkr")
    expect(verdicts).to_have_text(["rejected", "relabelled"])
    page.keyboard.type("u")
    expect(verdicts).to_have_text(["accepted", "relabelled"])
    page.keyboard.type("jaa")
    expect(verdicts).to_have_text(["accepted", "relabelled", "accepted"])
    page.reload()
    expect(verdicts).to_have_count(3)
    page.keyboard.type("uuu")
    expect(verdicts).to_have_text(["accepted"])


def test_changed_settings_block_the_export_until_generated_and_survive_a_reload(page, server):
    open_word(page, server)
    type_number(page.get_by_label("Rows per sense"), 3)
    page.locator("#options-toggle").click()
    page.get_by_label("Balance").select_option("uniform")
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#export-download")).to_be_disabled()
    page.locator("#export").get_by_role("button", name="Generate again").click()
    expect(page.locator("#counts")).to_contain_text("6 rows")
    page.get_by_label("Show", exact=True).select_option("unreviewed")
    page.get_by_label("Sense", exact=True).select_option(index=2)
    expect(page.locator(".row")).to_have_count(3)
    sentences = page.locator(".sentence").all_inner_texts()
    page.reload()
    expect(page.locator(".sentence")).to_have_text(sentences)
    expect(page.get_by_label("Rows per sense")).to_have_value("3")

    page.get_by_role("searchbox").fill("detention")
    page.keyboard.press("Enter")
    expect(page.locator("#dataset-notices")).to_contain_text("does not contain “detention”")
    expect(page.get_by_label("Show", exact=True)).to_have_value("all")
    expect(page.get_by_label("Rows per sense")).to_have_value("3")


def test_review_spans_pages_and_persists_after_reload(page, server):
    open_word(page, server)
    for key in "aaar" * 13:
        expect(page.locator(".row[aria-current]:not(:has(.verdict))")).to_be_visible()
        page.keyboard.type(key)
    expect(page.locator("#precision")).to_contain_text("39 correct of 52 random rows")
    expect(page.locator("#precision")).to_be_in_viewport()
    page.reload()
    expect(page.locator("#precision")).to_contain_text("Precision 75%")
    expect(page.locator(".row[aria-current]:not(:has(.verdict))")).to_be_visible()


def test_relatives_and_senses_are_corrected(page, server):
    open_word(page, server)
    mishap = page.get_by_role("button", name="mishap 60")
    mishap.click()
    expect(mishap).to_have_attribute("aria-pressed", "false")
    page.get_by_label("Add a relative to sense 2").fill("fluke, heron")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="fluke 4")).to_be_visible()
    page.get_by_role("button", name="Generate again").click()
    expect(page.locator("#counts")).to_contain_text("16 rows · 0 reviewed")
    expect(page.locator(".sense").last).to_contain_text("“heron” gave no rows: the corpus does not")

    for number in (1, 2):
        page.get_by_label(f"Merge sense {number}").check()
    page.get_by_role("button", name="Merge 2 senses").click()
    expect(page.locator(".sense")).to_have_count(1)
    page.get_by_role("button", name="heron 0").click()
    expect(page.get_by_role("button", name="heron 0")).to_have_count(0)
    page.get_by_role("button", name="Generate again").click()
    expect(page.locator("#dataset-notices")).to_be_empty()
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".verdict")).to_have_text(["accepted"])
    page.get_by_role("button", name="Split 2 merged senses").click()
    expect(page.locator(".sense")).to_have_count(2)
    expect(page.locator(".verdict")).to_have_count(0)
    expect(page.locator(".row .note")).to_contain_text("split since")
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#export-stale")).to_contain_text("relatives or corpus have changed")
    expect(page.locator("#export-download")).to_be_disabled()


def test_corrections_to_a_removed_sense_are_moved_to_its_successor(page, server):
    open_word(page, server)
    page.keyboard.type("1")
    expect(page.locator(".verdict")).to_have_count(1)
    path = server.directory / "corrections.jsonl"
    path.write_text(path.read_text().replace("accident%1:11:01::", "accident.crash"))
    page.reload()
    expect(page.locator(".verdict")).to_have_text(["unresolved"])
    expect(page.locator("#orphans")).to_contain_text("accident.crash is no longer a sense")
    page.get_by_label("Successor of accident.crash").select_option(index=1)
    expect(page.locator("#counts")).to_contain_text("1 reviewed")
    expect(page.locator("#orphans")).to_be_empty()


def test_corpus_text_is_not_parsed_as_html(page, server):
    open_word(page, server, "detention")
    expect(page.locator(".sentence")).to_contain_text(["<pic src=x onclick=alert(1)>"])
    expect(page.locator(".sentence mark")).to_have_text(["detention"])  # The span follows an emoji.
    expect(page.locator("#rows pic, #rows bold")).to_have_count(0)


def test_tagging_shows_senses_and_the_trace(page, unindexed_server, tmp_path):
    text = "🙂 <script>x</script> The bank lends money."
    (tmp_path / "windows.txt").write_text(text, encoding="utf-16")
    page.goto(f"{unindexed_server.url}/#tag")
    page.locator("#tag").get_by_label("Method").first.select_option("lesk")
    page.locator("#file").set_input_files(tmp_path / "windows.txt")
    expect(page.get_by_role("textbox", name="Text")).to_have_value(text)
    page.get_by_role("textbox", name="Text").press("Control+Enter")
    page.locator(".token", has_text="bank").click()
    expect(page.locator("#trace .selected-sense")).to_contain_text("lend#v")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#trace h3")).to_have_text("lends")
    page.locator("#tokens sub").evaluate_all("marks => marks.forEach(mark => mark.remove())")
    expect(page.locator("#tokens > p")).to_have_text([text])
    page.get_by_text("word#pos#n").click()
    expect(page.locator("#tokens pre")).to_contain_text("money#n#")


def test_tag_options_have_the_commands_defaults_and_report_invalid_values(page, unindexed_server):
    page.goto(f"{unindexed_server.url}/#tag")
    page.locator("#tag").get_by_label("Method").first.select_option("lesk")
    text = page.get_by_role("textbox", name="Text").input_value()
    tag_button, toggle = page.locator("#tag-form .primary"), page.locator("#tag-options-toggle")
    tag_button.click()
    page.get_by_text("Table", exact=True).click()
    tokens = [token for sentence in Tagger("lesk")(text) for token in sentence.tokens]
    expect(page.locator("#tokens td > code")).to_have_text([token.sense or "" for token in tokens])

    toggle.click()
    type_number(seed := page.locator("#tag").get_by_label("Seed"), -1)
    toggle.click()
    tag_button.click()
    expect(seed).to_be_focused()
    type_number(seed, 1)
    page.get_by_label("Custom stop words").fill("/a+/")
    tag_button.click()
    expect(page.locator("#tag-error")).to_contain_text("Custom stop words must be plain words")


def test_large_scores_are_exact_and_each_trace_starts_at_the_top(page, unindexed_server):
    text = "break#v break#v make#v"
    page.goto(f"{unindexed_server.url}/#tag")
    page.locator("#tag").get_by_label("Method").first.select_option("lesk")
    page.get_by_label("Input").select_option("wntagged")
    page.get_by_role("textbox", name="Text").fill(text)
    page.locator("#tag-form .primary").click()
    score = Tagger("lesk", format="wntagged")(text)[0].tokens[0].score
    assert score > 1000 and score % 10
    expect(page.locator("#trace .selected-sense b")).to_have_text(f"{score:,.0f}")
    assert page.locator("#trace").evaluate("trace => (trace.scrollTop = 300, trace.scrollTop)")
    page.locator(".token").last.click()
    assert page.locator("#trace").evaluate("trace => trace.scrollTop") == 0


def test_a_senserelate_job_shows_progress_and_stops_when_cancelled(page, unindexed_server):
    page.goto(f"{unindexed_server.url}/#tag")
    page.locator("#tag").get_by_label("Method").first.select_option("lesk")
    lemmas = (name[:-2] for name in load_wordnet().entries if name.endswith("v"))
    text = " ".join(f"They {lemma} it." for lemma in lemmas if lemma.isalpha())
    page.get_by_role("textbox", name="Text").fill(text[:49_000])
    # The job is short, so the page itself cancels it as soon as it shows a percentage.
    page.locator("#tag-progress").evaluate(
        """progress => new MutationObserver((_, observer) => {
            if (!progress.textContent.includes("%")) return;
            observer.disconnect();
            progress.querySelector("button").click();
        }).observe(progress, { childList: true, characterData: true, subtree: true })"""
    )
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.locator("#tag-form .primary").click()
    next_request = {"text": "dog", "method": "first-sense"}
    assert unindexed_server.api.post("/api/tag?wait=10", json=next_request).status_code == 200
    expect(page.locator("#tagged")).to_be_hidden()


def test_narrow_viewport_without_index_shows_senses_hint_and_reference(page, unindexed_server):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(unindexed_server.url)
    page.get_by_role("searchbox").press_sequentially("appple\n")
    page.get_by_role("link", name="apple", exact=True).click()
    expect(page.locator(".gloss").first).to_contain_text("a <i>firm</i>")
    expect(page.locator("#dataset-message code")).to_contain_text("kinsense index")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="API").click()
    expect(page.locator("#api")).to_contain_text("/api/datasets/{dataset_id}/review")
    for text in ("50,000 characters", "From 2 to 50", "410The job was cancelled", "42916 jobs"):
        expect(page.locator("#api")).to_contain_text(text)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_profile_decisions_persist_and_reach_the_dataset(
    page, start_server, profile_index, tmp_path
):
    with start_server(tmp_path, "--index", profile_index, "--fast") as server:
        server.api.post("/api/profile", json={"word": "smartphone"})  # Starts the JVM.
        page.goto(f"{server.url}/#explore?word=smartphone&method=p1")
        page.get_by_role("link", name="Discover its senses").click()
        card = page.locator("#candidates > li").first
        expect(card.locator(".example").first).to_contain_text("AT&T smartphone")
        expect(card.locator("mark").first).to_have_text("smartphone")
        card.get_by_role("button", name="Dismiss").click()
        expect(card.locator(".decision")).to_have_text("Dismissed")
        page.reload()
        card.get_by_role("button", name="Undo").click()
        card.get_by_label("Name").fill("device")
        card.get_by_label("Gloss").fill("a <i>mobile</i> phone")
        card.get_by_role("button", name="Add as a sense").click()
        expect(card.locator(".decision")).to_have_text("Added as smartphone.device")
        page.get_by_role("button", name="Generate the dataset").click()
        expect(page.locator("#senses .gloss").first).to_contain_text("a <i>mobile</i> phone")
        expect(page.locator("#counts")).to_contain_text("reviewed")
        page.close()  # A request that is pending when the server stops would log an error.
