import html
import re
from dataclasses import replace

import pytest
import yaml
from helpers import ROOT, case, kernel, padcheck, write
from pages import EVERY_PANEL, LOWEST_CONTRAST, SHOWN

from padcheck.backends.registry import select
from padcheck.core.run import BackendInfo, Run
from padcheck.drivers.details import details_of
from padcheck.drivers.run import run_cases
from padcheck.present.html.page import html_text

pytestmark = pytest.mark.heavy

KINDS = ("bug", "convention", "unspecified")
BUG = {"case": "stride-4", "on": "onnxruntime"}
ODD = {"case": "odd-padding", "on": "mine"}
OLD = "old (recorded)"


def test_faults_lead_and_each_kind_has_its_own_colour_mark_and_legend(reader, run_page):
    page = reader.open(run_page)
    assert reader.texts("main h2") == ["4 faults", "Each case", "Backends and notes"]
    assert reader.texts("#faults h3") == ["Wrong values", "Conventions", "Known to the baseline"]
    assert len({reader.style(f".matrix .{kind}:not(.known)", "backgroundColor") for kind in KINDS}) == 3  # fmt: skip
    assert len({reader.style(f".matrix .{kind}", "content", "::before") for kind in KINDS}) == 3
    assert reader.texts(".legend .chip") == [*KINDS, "recorded", "known", "ok", "n/a"]
    assert reader.texts(".matrix .known") == ["value, known"]
    page.click("#faults .item")
    assert reader.panel == "stride-4 on onnxruntime"


def test_the_kind_filter_leaves_nothing_of_another_kind(reader, run_page):
    reader.open(run_page).select_option("[name=kind]", "convention")
    assert (reader.rows, reader.texts("#faults .chip")) == (["unpool"], ["convention"])
    assert reader.texts(".matrix thead th") == ["case", "onnxruntime"]
    assert reader.texts(".matrix .chip") == ["shape, new"]


def test_failing_the_job_leaves_out_what_is_known_or_recorded(reader, run_page):
    reader.open(run_page, show="failing")
    assert reader.rows == ["stride-4", "unpool", "odd-padding", "wide", "huge", SHOWN, "chain"]


@pytest.fixture(scope="module")
def one_mismatch():
    selection = select([kernel("same_unclamped")])
    return run_cases([case("max_pool", [4], filter=1, stride=2, pad="same")], selection), selection.backends  # fmt: skip


def test_a_backend_that_cannot_start_is_in_sight(reader, run_page, one_mismatch, tmp_path):
    page = reader.open(run_page)
    assert page.locator(".problem").inner_text() == "broken can't start: ImportError: libkernel.so is missing"  # fmt: skip
    assert "brokencan't start" in reader.texts(".matrix thead th")
    run, backends = one_mismatch
    run = replace(run, backends=[*run.backends, BackendInfo("default", failure="no driver")])
    reader.open(write(tmp_path / "r.html", html_text(run, details_of(run, backends))))
    assert page.locator(".problem").inner_text() == "Left out default, which can't start: no driver"


def test_search_finds_any_word_of_a_result(reader, run_page):
    searches = {
        "QUOKKA": ["stride-4"],  # A description.
        "wombat": ["stride-4"],  # A tag.
        "one cell late onnxruntime": ["stride-4"],  # A sentence, and a backend.
        "exceeds": ["stride-4"],  # A fault's title.
        "nothing lets it skip": ["stride-4"],  # What the docs say.
        "convention": ["unpool"],
        "known": ["listed"],
        "40x40": ["wide"],
        "fine": ["fine"],  # It has no mismatch, so it wasn't shown.
        "declined pool_unpool": ["unpool"],  # Why it is unsupported.
        "import SAME_UPPER": ["stride-4"],  # A script.
        "nowhere": [],
    }
    page = reader.open(run_page)
    for words, rows in searches.items():
        page.fill("[name=q]", words)
        assert reader.rows == rows, words


def test_search_opens_the_notes_that_it_finds(reader, sweep_page):
    page = reader.open(sweep_page, q="every mix")
    assert page.inner_text("form [role=status]") == "0 of 1 finding, and 1 note below"
    assert page.locator("#notes p").inner_text().startswith("max_pool, on each axis")


def test_the_url_holds_the_view_and_back_undoes_each_step(reader, run_page):
    page = reader.open(run_page)
    everything = reader.rows
    page.select_option("[name=backend]", "mine")
    page.locator("[name=q]").press_sequentially("odd-p")
    page.click(".matrix .item")
    page.click("text=Next difference")
    sent = reader.state
    assert sent == {"backend": "mine", "q": "odd-p", **ODD, "cell": "0.0.0.1"}
    page.go_back()
    assert (reader.panel, reader.rows) == (None, ["odd-padding"])
    page.go_back()
    assert (page.input_value("[name=q]"), page.input_value("[name=backend]"), len(reader.rows)) == ("", "mine", 6)  # fmt: skip
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("[name=backend]"), len(reader.rows)) == ("mine", 6)
    page.go_back()
    assert (page.input_value("[name=backend]"), reader.rows) == ("", everything)
    reader.open(run_page, **sent)
    assert (page.input_value("[name=q]"), reader.panel) == ("odd-p", "odd-padding on mine")
    assert reader.texts(".exhibit .bar h3") == ["Cell H=0 W=1"]


def test_a_url_that_names_nothing_opens_nothing(reader, run_page):
    reader.open(run_page, case="gone", on="mine", show="constructor")
    assert (reader.panel, len(reader.rows)) == (None, 13)
    reader.open(run_page, **ODD, cell="9.9.x")
    assert reader.texts(".exhibit .bar h3") == ["Cell H=0 W=0, the first that is wrong"]


def test_the_panel_follows_the_filters(reader, run_page):
    page = reader.open(run_page, **BUG)
    page.select_option("[name=backend]", "onnxruntime")
    assert reader.panel == "stride-4 on onnxruntime"
    page.click("[data-key=Next]")
    assert (reader.panel, page.get_attribute("[data-key=Next]", "aria-disabled")) == ("unpool on onnxruntime", "true")  # fmt: skip
    page.select_option("[name=backend]", "mine")
    assert reader.panel == "odd-padding on mine"
    page.click("text=Filter by this fault")
    assert reader.rows == ["odd-padding", "wide", "huge", SHOWN, "chain"]
    page.fill("[name=q]", "nowhere")
    assert reader.panel is None


def test_a_grid_that_is_cut_says_so_and_any_cell_can_be_reached(reader, run_page):
    page = reader.open(run_page, case="wide", on="mine")
    assert page.inner_text(".cut").startswith("The grids show H=0 to 9 of 40, W=0 to ")
    for field in page.locator(".picker input").all():
        field.fill("")
        field.press_sequentially("39")
    assert page.inner_text(".cut").startswith("The grids show H=30 to 39 of 40")
    assert reader.texts(".picked") == ["1600", "1580"]
    assert reader.texts(".side .value") == ["1600", "1579.5"]
    reader.open(run_page, case="huge", on="mine")
    assert page.inner_text(".cut").endswith("The page holds only C=1 of 2, H=0 to 11 of 200, W=0 to 11 of 200.")  # fmt: skip
    reader.open(run_page, **ODD)
    assert page.inner_text(".cut") == ""


def test_a_difference_in_shape_is_marked(reader, run_page):
    page = reader.open(run_page, case="unpool", on="onnxruntime")
    assert reader.texts(".exhibit .bar h3") == ["Cell W=4, which only one side has"]
    assert (reader.texts(".side-0 td.unmatched"), reader.texts(".side-1 td.absent")) == (["0"], [""])  # fmt: skip
    assert "on W, Expected has 5 cells and Got has 4" in page.inner_text(".cut")


def test_one_pair_of_pictures_shows_the_picked_cells_window(reader, run_page):
    page = reader.open(run_page, **ODD)
    assert reader.windows == [["1", "2", "3", "5", "6", "7", "9", "10", "11"], ["1", "2", "5", "6"]]
    assert len(reader.texts(".side-1 .padding.read")) == 5
    right, wrong = (each.bounding_box() for each in page.locator(".window").all())
    assert (right["y"], right["x"] + right["width"] < wrong["x"]) == (wrong["y"], True)
    page.locator(".side-1 [role=grid] td").last.click()
    assert reader.windows == [["11", "12", "15", "16"], ["6", "7", "8", "10", "11", "12", "14", "15", "16"]]  # fmt: skip
    reader.press("ArrowLeft")
    assert (reader.texts(".side .value"), reader.windows[1]) == (["12", "9.5"], ["5", "6", "9", "10", "13", "14"])  # fmt: skip


def test_a_transposed_conv_shows_the_inputs_that_reach_a_cell(reader, run_page):
    reader.open(run_page, case="transposed", on=OLD, cell="0.0.2")
    assert (reader.texts(".side .value"), reader.windows) == (["102", "20"], [["1", "2"], ["2"]])
    assert reader.texts(".side p") == ["It is reached by the input at W=0 and 1.", "It is reached by the input at W=1."]  # fmt: skip
    assert reader.texts(".marks li") == ["a cell of the input that reaches it", "the values differ"]


def test_a_mean_says_what_each_side_divides_by(reader, run_page):
    reader.open(run_page, case="mean", on=OLD)
    assert (reader.texts(".side .value"), reader.windows) == (["3", "1.333333"], [["1", "2", "4", "5"]] * 2)  # fmt: skip
    assert [text.split(". ")[-1] for text in reader.texts(".side p")] == ["Its sum is divided by 4.", "Its sum is divided by 9."]  # fmt: skip


def test_a_crops_sample_is_drawn_off_the_image(reader, run_page):
    reader.open(run_page, case="crop", on=OLD)
    assert (reader.windows, len(reader.texts(".side-1 .outside.read"))) == ([["1"], []], 1)
    assert reader.texts(".side-1 p") == ["Its sample falls off the image on W, so it reads no cell."]  # fmt: skip


def test_a_resize_shows_weights_and_a_chain_its_wrong_step(reader, run_page):
    reader.open(run_page, case="linear", on=OLD)
    assert reader.texts(".window small") == ["×0.6", "×0.4", "×0.5", "×0.5"]
    reader.open(run_page, case="chain", on="mine")
    assert reader.texts(".step")[0].startswith("Step 2 alone")
    assert reader.windows == [["1", "2"], ["1"]]


def test_a_sweeps_finding_has_its_input_and_a_case_file_that_fails(reader, sweep_page, tmp_path):
    page = reader.open(sweep_page)
    assert reader.texts(".matrix .prose")[0].endswith("fail, no others")
    page.click("#faults .item")
    made = case(**yaml.safe_load(reader.code("Case file")))
    assert yaml.safe_load(reader.code("Input")) == made.tensors().x.ravel().tolist()
    with page.expect_download() as download:
        page.click("[aria-label='Download: Case file']")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    assert padcheck("run", tmp_path, "-b", kernel("same_unclamped")).returncode == 1


def test_an_audit_names_its_model_its_sizes_and_its_layers(reader, audit_page):
    page = reader.open(audit_page)
    assert "unpool.prototxt, with data 1×" in page.inner_text("header")
    assert "Sizes 55..57" in page.inner_text("header")
    page.click("#faults .item")
    facts = dict(zip(reader.texts("dt"), reader.texts("dd"), strict=True))
    assert facts["sizes"].startswith("set off at 5")
    assert facts["nodes"] in "".join(reader.rows)


def test_a_script_is_copied_and_downloaded_whole(reader, run_page):
    page = reader.open(run_page, **BUG)
    script = reader.code("Repro script")
    compile(script, "repro.py", "exec")
    page.click("[aria-label='Copy: Repro script']")
    page.wait_for_selector("text=Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == script
    with page.expect_download() as download:
        page.click("[aria-label='Download: Repro script']")
    assert download.value.suggested_filename == "stride-4-onnxruntime.py"
    assert download.value.path().read_text("utf-8") == script
    page.evaluate("delete Navigator.prototype.clipboard")  # As over plain HTTP.
    page.click("[aria-label='Copy: Case file']")
    assert page.evaluate("String(getSelection())").strip() == reader.code("Case file").strip()


def test_web_addresses_are_links_and_all_else_stays_text(reader, run_page):
    page = reader.open(run_page, **BUG)
    links = [link.get_attribute("href") for link in page.locator("a").all()]
    assert links == ["https://example.org/issues/1", "https://onnx.ai/onnx/operators/onnx__Conv.html"]  # fmt: skip
    reader.open(run_page, case=SHOWN, on="mine")
    assert (reader.panel, page.locator("img").count()) == (f"{SHOWN} on mine", 0)
    assert SHOWN in reader.texts("#panel .faint")


def test_the_keyboard_reaches_everything_in_a_few_presses(reader, run_page):
    page = reader.open(run_page)
    page.focus("[name=cause]")
    reader.press("Tab", "ArrowDown", "Enter")
    assert (reader.panel, reader.focused) == (f"{SHOWN} on mine", "panel")
    reader.press("Escape")
    assert (reader.panel, "the odd cell" in reader.focused) == (None, True)
    reader.press("Tab")
    assert reader.focused == "stride-4 on onnxruntime: value, bug, new"
    reader.press("ArrowDown", "ArrowDown", "ArrowLeft", "Enter")
    assert (reader.panel, reader.focused) == ("odd-padding on mine", "panel")
    reader.press("ArrowRight")
    assert reader.panel == "wide on mine"
    reader.press("Escape")
    assert (reader.panel, reader.focused) == (None, "wide on mine: value, unspecified, new")
    assert page.locator(".matrix [tabindex='0']").count() == 1


def test_the_focus_follows_a_panel_that_a_link_opens_and_back_closes(reader, run_page):
    page = reader.open(run_page, **ODD)
    reader.press("ArrowRight")
    assert (reader.panel, reader.focused) == ("wide on mine", "panel")
    reader.press("Escape", "Enter")
    page.go_back()
    assert (reader.panel, reader.focused) == (None, "wide on mine: value, unspecified, new")


def test_a_panel_that_a_fault_opened_goes_through_the_faults(reader, run_page):
    page = reader.open(run_page)
    titles = reader.texts("#faults .item")
    page.click("#faults .item")
    reader.press("ArrowRight", "ArrowRight")
    assert (reader.panel, page.inner_text("#panel .fault")) == ("unpool on onnxruntime", titles[2])
    assert (reader.state["from"], reader.texts("#faults [aria-current]")) == ("faults", [titles[2]])
    reader.press("Escape")
    assert (reader.state, reader.focused) == ({}, titles[2])
    reader.open(run_page, q="wide", case="wide", on="mine")
    page.click("text=See its example")
    assert reader.state == {"case": SHOWN, "on": "mine"}


@pytest.mark.parametrize("width", [800, 400])
def test_on_a_narrow_screen_the_panel_covers_the_page(reader, run_page, width):
    page = reader.open(run_page, width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.click("[aria-label^='wide on mine']")
    assert page.locator("#panel").bounding_box() == {"x": 0, "y": 0, "width": width, "height": 900}
    overflows = "[...document.querySelectorAll('#panel, #panel .scroller')].some((n) => n.scrollWidth > n.clientWidth)"
    assert not page.evaluate(overflows)
    reader.press("Shift+Tab")
    assert not page.evaluate("document.querySelector('main').contains(document.activeElement)")
    page.click("[data-key=Close]")
    assert (reader.panel, reader.focused) == (None, "wide on mine: value, unspecified, new")


def test_every_result_opens_and_so_does_a_page_without_any(reader, run_page, tmp_path):
    page = reader.open(run_page, show="all", case="stride-4", on="mine")
    titles = page.evaluate(EVERY_PANEL)
    assert len(set(titles)) == len(titles) == 2 * 13 + 4
    reader.open(write(tmp_path / "r.html", html_text(Run([], []), {})))
    assert reader.texts("h1") == ["0 cases: nothing was compared."]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(reader, run_page, scheme):
    for shown in (BUG, {"case": "linear", "on": OLD}, {"case": "unpool", "on": "onnxruntime"}):
        ratio, where = reader.open(run_page, scheme=scheme, **shown).evaluate(LOWEST_CONTRAST)
        assert ratio >= 4.5, where


def test_a_long_page_draws_only_what_is_looked_at(reader, one_mismatch, tmp_path):
    run, backends = one_mismatch
    (each,) = run.cases
    run = replace(run, cases=[replace(each, case=each.case.changed(name=f"c{n}")) for n in range(700)])  # fmt: skip
    path = write(tmp_path / "r.html", html_text(run, details_of(run, backends)))
    assert path.stat().st_size < 100_000 + 700 * 400
    page = reader.open(path)
    assert len(reader.rows) == 100
    page.click("text=Show 500 more of the other 600")
    assert (len(reader.rows), reader.focused) == (600, "c100 on mine: value, unspecified")
    reader.open(path, case="c699", on="mine")
    assert (reader.panel, len(reader.rows)) == ("c699 on mine", 100)


def test_a_diff_shows_each_difference_and_what_was_not_paired(reader, diff_page):
    page = reader.open(diff_page, 400)
    assert "They differ at 8; they " in page.inner_text("header")
    assert reader.texts("summary strong") == ["A's <pool> and B's <pool>"]
    assert reader.texts(".side p") == ["Its window on the input is at H=-1 to 1.", "Its window on the input is at H=0 to 2."]  # fmt: skip
    page.click("text=Next difference")
    assert (reader.state, reader.texts(".side-1 p")) == ({"cell1": "0.0.1"}, ["Its window on the input is at H=2 to 4."])  # fmt: skip
    assert "pads=[1, 1, 1, 1]" in page.inner_text(".difference")
    assert reader.texts(".unpaired tbody th") == ["extra"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert page.evaluate(LOWEST_CONTRAST)[0] >= 4.5
    page.click("summary")
    assert (reader.state["open"], page.is_visible(".exhibit")) == ("2.3", False)


def test_a_diff_draws_weights_and_divisors_where_the_cells_are_the_same(reader, examples_diff_page):
    page = reader.open(examples_diff_page)
    mean, resize, *_ = page.locator(".difference").all()
    assert [text.split(". ")[-1] for text in mean.locator(".side p").all_text_contents()] == [f"The mean counts {n} cells on this axis." for n in (2, 3)]  # fmt: skip
    assert resize.locator(".bar h3").text_content() == "Cell H=1, the first whose windows differ"
    assert resize.locator("small").all_text_contents() == ["×0.75", "×0.25", "×0.571", "×0.429"]


def test_the_published_page_has_each_fault_of_the_findings(reader):
    markdown = (ROOT / "reports/findings.md").read_text("utf-8")
    rows = re.findall(r"^\| \[(\w+)\]\(#fault-\w+\) \| (.*) \| .* \| \[?(\w+)", markdown, re.M)
    page = reader.open(ROOT / "reports/findings.html")
    page.click("#faults > button")
    titles = [html.unescape(f"{number}. {title}".replace("\\", "")) for number, title, _ in rows]
    assert reader.texts("#faults .item") == titles
    assert reader.texts("#faults .chip") == [kind for _, _, kind in rows]
    page.select_option("[name=backend]", "tf2onnx")
    page.click("#faults .item")
    assert "The stage is the " in page.inner_text("#panel dl")
    assert reader.code("What the converter emitted")
    assert len(reader.rows) == markdown.count("\n- tf2onnx, ")
