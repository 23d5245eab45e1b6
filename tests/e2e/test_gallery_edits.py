"""No click, drop, undo or second tab loses an edit of the gallery or of a batch."""

import json

from playwright.sync_api import expect

from inkmath import Gallery
from tests.e2e.test_gallery import export_gallery
from tests.support.datasets import ROOT
from tests.support.page_actions import choose_label, click_button, draw_symbol, drop_file, get_first_result, open_page
from tests.support.synthetic_inputs import CUSTOM_SYMBOL, SYMBOLS, jitter_strokes, write_json_ink

VERSION_1_RECORDS = json.loads((ROOT / "tests/fixtures/gallery-version-1.json").read_text())["examples"]
# The schema and rows of release 0.1.0.
WRITE_VERSION_1_DATABASE = """(records) => new Promise((resolve) => {
  const request = indexedDB.open("inkmath", 1);
  request.onupgradeneeded = () => {
    const store = request.result.createObjectStore("examples", { keyPath: "id" });
    records.forEach((record, index) => store.put({ ...record, added: 1.7e12 + index / records.length }));
  };
  request.onsuccess = () => resolve(request.result.close());
})"""
# Queues the worker's requests until `resumeWorker()`, so that user actions overlap a pending one.
PAUSE_WORKER = """() => {
  const postMessage = Worker.prototype.postMessage;
  const queued = [];
  Worker.prototype.postMessage = function (message) { queued.push(() => postMessage.call(this, message)); };
  window.resumeWorker = () => { Worker.prototype.postMessage = postMessage; queued.forEach((send) => send()); };
}"""


def encode_gallery(*labels):
    gallery = Gallery()
    for label in labels:
        gallery.add([[[0, 0], [ord(label), 50]]], label)
    return gallery.export()


def import_files(page, contents):
    files = [{"name": name, "mimeType": "application/json", "buffer": data} for name, data in contents.items()]
    page.locator("#view-gallery input[type=file]").set_input_files(files)


def open_view(page, name):
    page.bring_to_front()
    page.get_by_role("link", name=name).click()


def expect_labels(page, labels):
    expect(page.locator("#view-gallery .tile code")).to_have_text(list(labels))


def expect_notice(page, text):
    expect(page.locator("#notice")).to_contain_text(text)


def list_stored(page):
    return page.locator("ink-math").evaluate("async (element) => (await element.recognizer()).gallery.list()")


def open_batch(page, files):
    page.locator("#view-bulk input[type=file]").set_input_files(files)


def label_tile(page, file_name, label):
    page.get_by_title(file_name, exact=True).click()
    choose_label(page, label)
    expect(page.get_by_title(file_name, exact=True)).to_have_text(label)


def test_double_click_deletes_one_example_and_quick_undos_restore_each(page):
    open_view(page, "Gallery")
    import_files(page, {"abc.json": encode_gallery(*"abc")})
    expect_labels(page, "cba")
    page.get_by_role("button", name="Delete c").hover()
    for click_count in (1, 2):  # the list is rendered again between the two clicks
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        expect_labels(page, "ba")
    click_button(page, "Delete a")
    expect_labels(page, "b")
    page.evaluate(PAUSE_WORKER)
    page.locator("#view-gallery").get_by_role("button", name="Undo").dblclick()
    page.evaluate("resumeWorker()")
    expect_labels(page, "cba")


def test_import_reports_good_and_bad_files_and_is_one_undo_step(page):
    open_view(page, "Gallery")
    import_files(page, {"ab.json": encode_gallery(*"ab")})
    click_button(page, "Delete a")
    expect_labels(page, "b")
    import_files(page, {"c.json": encode_gallery("c"), "bad.json": b"{", "d.json": encode_gallery("d")})
    expect_notice(page, "Imported 2 new examples. Could not import bad.json: not valid JSON")
    expect_labels(page, "dcb")
    click_button(page, "Undo")
    expect_labels(page, "b")


def test_undo_and_relabel_keep_a_newer_edit_of_another_tab(page, context, server):
    other_tab = open_page(context.new_page(), server.url)

    def relabel_in_other_tab(label):
        other_tab.locator("ink-math").evaluate(
            """async (element, label) => {
              const { gallery } = await element.recognizer();
              await gallery.put((await gallery.list()).map((example) => ({ ...example, label })));
            }""",
            label,
        )
        expect_labels(page, label)

    open_view(page, "Gallery")
    import_files(page, {"a.json": encode_gallery("a")})
    click_button(page, "Relabel a")
    choose_label(page, "b")
    expect_labels(page, "b")
    relabel_in_other_tab("c")
    click_button(page, "Undo")
    expect_notice(page, "changed in another tab")
    click_button(page, "Relabel c")
    relabel_in_other_tab("d")
    choose_label(page, "e")
    expect_notice(page, "the newer edit was kept")
    assert [example["label"] for example in list_stored(page)] == ["d"]


def test_batch_adds_guesses_as_guesses_and_a_correction_replaces_the_label(page, tmp_path):
    classes = {"own": CUSTOM_SYMBOL, "forall": SYMBOLS["\\forall"]}
    files = [
        write_json_ink(tmp_path / f"{name}{n}.json", jitter_strokes(classes[name], n))
        for name in classes
        for n in range(6)
    ]
    open_view(page, "Label many")
    open_batch(page, files)
    label_tile(page, "own0.json", "\\typo")
    click_button(page, "Add to my gallery")
    expect_notice(page, "Added 12 examples")
    assert [(e["label"], e.get("guess")) for e in list_stored(page)] == [("\\typo", None)] + [(None, "\\typo")] * 11

    label_tile(page, "own0.json", "\\myop")
    click_button(page, "Confirm guesses from 90%")
    click_button(page, "Add to my gallery")
    expect_notice(page, "updated 12")
    stored = list_stored(page)
    assert [(e["label"], e.get("guess")) for e in stored] == [("\\myop", None)] * 6 + [(None, "\\myop")] * 6
    assert all(example["confidence"] < 0.5 for example in stored[6:])
    page.goto(page.url.replace("#bulk", "#draw"))
    draw_symbol(page, SYMBOLS["\\forall"])
    expect(get_first_result(page)).to_have_text("\\forall")


def test_batch_survives_actions_that_overlap_a_pending_file_load(page, tmp_path):
    files = [write_json_ink(tmp_path / f"{seed}.json", jitter_strokes(CUSTOM_SYMBOL, seed)) for seed in range(7)]
    open_view(page, "Label many")
    open_batch(page, files[:2])
    label_tile(page, "0.json", "a")
    page.get_by_title("1.json").click()
    expect(page.locator("dialog")).to_be_visible()
    page.evaluate(PAUSE_WORKER)
    for file in files[2:]:
        drop_file(page, file.read_bytes(), file.name, "application/json")
    choose_label(page, "b")
    page.evaluate("resumeWorker()")
    expect(page.locator("#view-bulk [role=status]")).to_contain_text("7 symbols, 2 named by you")


def test_batch_labels_duplicate_files_and_reopens_its_export(page, tmp_path):
    seeds = {"a.json": 0, "b.json": 1, "copy.json": 1}
    open_view(page, "Label many")
    open_batch(
        page, [write_json_ink(tmp_path / name, jitter_strokes(CUSTOM_SYMBOL, seed)) for name, seed in seeds.items()]
    )
    label_tile(page, "a.json", "x")
    export_path = export_gallery(page)
    records = json.loads(export_path.read_text())["examples"]
    expected = [("a.json", "x", None), ("b.json", None, "x"), ("copy.json", None, "x")]
    assert [(record["file"], record["label"], record.get("guess")) for record in records] == expected
    click_button(page, "Start again")
    expect(page.locator("#view-bulk .tile")).to_have_count(0)
    open_batch(page, [export_path])
    expect(page.locator("#view-bulk .tile")).to_have_count(3)
    assert json.loads(export_gallery(page).read_text())["examples"] == records


def test_version_1_database_loads_completely_and_a_corrupt_row_is_reported(blank_page, server):
    corrupt_record = {"id": "corrupt", "label": "x", "strokes": "none"}
    server.extra_files["bare.html"] = "<!doctype html><title>bare</title>"
    blank_page.goto(server.url + "bare.html")
    blank_page.evaluate(WRITE_VERSION_1_DATABASE, [*VERSION_1_RECORDS, corrupt_record])
    outcome = blank_page.evaluate(
        """async ({ id, strokes }) => {
          let persistCount = 0;
          navigator.storage.persist = async () => ++persistCount;
          const recognizer = await (await import("./inkmath.js")).createRecognizer();
          const { gallery } = recognizer;
          const isTaught = async () => (await recognizer.recognize(strokes)).candidates[0].id === "\\\\myop";
          const outcome = { examples: await gallery.list(), error: gallery.loadError?.message };
          outcome.taught = [await isTaught()];
          await gallery.remove(id);
          outcome.taught.push(await isTaught());
          return { ...outcome, id: await gallery.add(strokes, "x"), persistCount };
        }""",
        VERSION_1_RECORDS[0],
    )
    assert outcome["examples"] == [*VERSION_1_RECORDS, corrupt_record]
    assert outcome["error"].startswith("1 of the gallery's examples could not be loaded")
    assert outcome["taught"] == [True, False]
    assert (outcome["id"], outcome["persistCount"]) == (VERSION_1_RECORDS[0]["id"], 1)


def test_unreadable_database_is_reported_and_recognition_still_works(blank_page, server):
    server.extra_files["bare.html"] = "<!doctype html><title>bare</title>"
    blank_page.goto(server.url + "bare.html")
    blank_page.evaluate("new Promise((resolve) => { indexedDB.open('inkmath', 99).onsuccess = () => resolve(); })")
    error, label = blank_page.evaluate(
        """async (strokes) => {
          const recognizer = await (await import("./inkmath.js")).createRecognizer();
          return [recognizer.gallery.loadError?.message, (await recognizer.recognize(strokes)).candidates[0].latex];
        }""",
        SYMBOLS["\\alpha"],
    )
    assert error.startswith("the gallery could not be read")
    assert label == "\\alpha"
