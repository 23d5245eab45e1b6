import json

from playwright.sync_api import expect

from inkmath import Gallery, Recognizer
from tests.support.page_actions import choose_label, click_button, draw_symbol, drop_file, get_first_result, open_page
from tests.support.synthetic_inputs import CUSTOM_SYMBOL, SYMBOLS, jitter_strokes, write_json_ink

MARKUP = "<img src=x onerror=alert(1)>"


def teach_symbol(page, ink, label):
    page.locator("ink-math").evaluate("(element) => element.clear()")
    draw_symbol(page, ink)
    page.get_by_role("button", name="None of these").click()
    choose_label(page, label)
    expect(page.locator("ink-math .status")).to_contain_text("Learnt")


def export_gallery(page):
    with page.expect_download() as download:
        click_button(page, "Export")
    return download.value.path()


def test_teach_reload_relabel_delete_undo_export_and_import(page, server):
    draw_symbol(page, SYMBOLS["\\alpha"])
    get_first_result(page).click()
    teach_symbol(page, CUSTOM_SYMBOL, "\\myop")
    open_page(page, server.url)
    click_button(page, "Clear")
    draw_symbol(page, jitter_strokes(CUSTOM_SYMBOL, 1))
    expect(get_first_result(page)).to_have_text("\\myop")

    page.get_by_role("link", name="Gallery").click()
    labels = page.locator("#view-gallery .tile code")
    expect(labels).to_have_text(["\\myop"])  # copying taught nothing
    file = export_gallery(page)
    assert Recognizer(gallery=file).recognize(CUSTOM_SYMBOL).candidates[0].latex == "\\myop"
    click_button(page, "Relabel \\myop")
    choose_label(page, MARKUP)
    expect(labels).to_have_text([MARKUP])
    expect(get_first_result(page)).to_have_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    click_button(page, f"Delete {MARKUP}")
    expect(labels).to_have_count(0)
    click_button(page, "Undo")
    expect(labels).to_have_text([MARKUP])

    other_gallery = Gallery()
    other_gallery.import_(file)
    other_gallery.add(SYMBOLS["2"], "2")
    drop_file(page, other_gallery.export()[:-9], "cut.json", "application/json")
    expect(page.locator("#notice")).to_contain_text("cut.json: not valid JSON")
    drop_file(page, other_gallery.export(), "other.json", "application/json")
    expect(labels).to_have_text(["2", MARKUP])


def test_last_example_of_a_large_gallery_is_used_after_import_and_reload(page, server):
    large_gallery = Gallery()
    for seed in range(1100):
        large_gallery.add(jitter_strokes([[[0, 0], [50, 100], [100, 0]]], seed), "v")
    large_gallery.add(CUSTOM_SYMBOL, "\\last")
    draw_symbol(page, CUSTOM_SYMBOL)
    page.locator("ink-math").evaluate(
        "async (element, file) => (await element.recognizer()).gallery.import(new Blob([file]))",
        large_gallery.export().decode(),
    )
    expect(get_first_result(page)).to_have_text("\\last")
    expect(get_first_result(open_page(page, server.url))).to_have_text("\\last")


def test_two_tabs_keep_each_others_examples(page, context, server):
    second_tab = open_page(context.new_page(), server.url)
    teach_symbol(second_tab, CUSTOM_SYMBOL, "\\second")
    page.bring_to_front()
    teach_symbol(page, SYMBOLS["\\forall"], "\\first")
    click_button(page, "Clear")
    draw_symbol(page, CUSTOM_SYMBOL)
    expect(get_first_result(page)).to_have_text("\\second")
    second_tab.bring_to_front()
    second_tab.get_by_role("link", name="Gallery").click()
    expect(second_tab.locator("#view-gallery .tile code")).to_have_text(["\\first", "\\second"])


def test_a_full_or_denied_store_is_reported(page):
    draw_symbol(page, SYMBOLS["\\alpha"])
    for error, cause in (("QuotaExceededError", "storage is full"), ("SecurityError", "denied")):
        page.workers[0].evaluate(
            "(name) => { indexedDB.open = () => { throw new DOMException('denied', name); }; }", error
        )
        click_button(page, "Teach \\alpha")
        expect(page.locator("ink-math .error")).to_contain_text(cause)


def test_crashed_or_unresponsive_worker_is_replaced_with_ink_and_gallery_intact(blank_page, server):
    blank_page.clock.install()
    page = open_page(blank_page, server.url)
    teach_symbol(page, CUSTOM_SYMBOL, "\\myop")
    for failure_script in ("setTimeout(() => { throw new Error('dead'); })", "self.onmessage = null"):
        click_button(page, "Clear")
        with page.expect_worker():
            page.workers[-1].evaluate(failure_script)
            draw_symbol(page, CUSTOM_SYMBOL)
            if "onmessage" in failure_script:
                page.clock.fast_forward(61_000)
        expect(get_first_result(page)).to_have_text("\\myop")


def test_batch_labelling_propagates_labels_and_sorts_by_confidence(page, tmp_path):
    ink_by_class = {"own": CUSTOM_SYMBOL, "alpha": SYMBOLS["\\alpha"]}
    files = [
        write_json_ink(tmp_path / f"{name}{n}.json", jitter_strokes(ink, n))
        for name, ink in ink_by_class.items()
        for n in range(12)
    ]
    (tmp_path / "bad.json").write_text("{")
    page.get_by_role("link", name="Label many").click()
    page.locator("#view-bulk input[type=file]").set_input_files([*files, tmp_path / "bad.json"])
    expect(page.locator("#view-bulk .error")).to_contain_text("bad.json")
    for count, name in enumerate(ink_by_class, 1):
        page.get_by_title(f"{name}0.json").click()
        choose_label(page, f"\\{name}")
        expect(page.locator(".given")).to_have_count(count)
    examples = json.loads(export_gallery(page).read_text())["examples"]
    assert len(examples) == 24 and all(e["file"].startswith((e["label"] or e["guess"])[1:]) for e in examples)
    min_confidence = min(example["confidence"] for example in examples)
    first_title = page.locator("#view-bulk .tile").first.get_attribute("title")
    assert [e["confidence"] for e in examples if e["file"] == first_title] == [min_confidence]
