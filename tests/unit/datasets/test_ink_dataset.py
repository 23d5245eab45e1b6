import io
import json
import lzma
import tarfile
import tracemalloc
import zipfile

import pytest

from inkmath import InputError
from inkmath.datasets.crohme import strip_math_delimiters
from inkmath.datasets.ink_dataset import describe_sources, load_ink_dataset
from inkmath.datasets.splits import find_test_path
from inkmath.io import files
from tests.support.synthetic_inputs import FRACTION, format_annotated_fraction, format_inkml

STROKES = [[[0, 0], [5, 9], [10, 0]]]


def make_record(label="x", **fields):
    return json.dumps({"label": label, "strokes": STROKES, **fields}, ensure_ascii=False)


def make_inkml(**annotations):
    head = "".join(f'<annotation type="{name}">{text}</annotation>' for name, text in annotations.items())
    return format_inkml(STROKES, head)


def load_file(directory, name, text, **options):
    (directory / name).write_text(text)
    return load_ink_dataset([directory / name], **options)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_json_lines_in_any_unicode_encoding(tmp_path, encoding, newline):
    data = newline.join([make_record("α"), "", make_record("2"), make_record("$\\beta$"), ""]).encode(encoding)
    (tmp_path / "a.jsonl").write_bytes(data)
    (tmp_path / "b.JSONL.XZ").write_bytes(lzma.compress(data))
    dataset = load_ink_dataset([tmp_path])
    assert [sample.label for sample in dataset.samples] == ["\\alpha", "2", "\\beta"] * 2
    assert dataset.format_messages() == []


def test_invalid_json_line_is_named(tmp_path):
    lines = [make_record(), make_record("é"), make_record("\theta"), make_record()]
    (tmp_path / "a.jsonl").write_bytes("\n".join(lines).encode("cp1252"))
    dataset = load_ink_dataset([tmp_path])
    assert len(dataset.samples) == 2
    assert [message.partition(", ")[2][:6] for message in dataset.unreadable] == ["line 2", "line 3"]


@pytest.mark.parametrize(
    ("data_path", "file_name", "expected"),
    [
        ("test2014", "test2014/a.inkml", "test2014"),
        ("test2014/a.inkml", "test2014/a.inkml", "test2014"),
        ("valid.tar.xz", "valid.tar.xz/a.inkml", "valid.tar.xz"),
        ("ink", "ink/Validation/a.inkml", "Validation"),
        ("ink", "ink/all.zip/TestEM2014/a.inkml", "TestEM2014"),
        ("ink", "ink/detexify-test.jsonl.xz", "detexify-test.jsonl.xz"),
        (".", "TEST_SET/a.inkml", "TEST_SET"),
        ("ink", "ink/testimony.inkml", None),
        ("ink", "ink/latest/contest-invalid-Testament.inkml", None),
        ("my-test-project/ink", "my-test-project/ink/a.inkml", None),
    ],
)
def test_split_rule(tmp_path, monkeypatch, data_path, file_name, expected):
    monkeypatch.chdir(tmp_path)
    test_path = find_test_path(file_name, data_path)
    assert (test_path and test_path.rpartition("/")[2]) == expected


def test_split_annotation_excludes_file_from_training(tmp_path):
    with pytest.raises(InputError, match="test or validation data"):
        load_file(tmp_path, "a.inkml", make_inkml(label="x", splitTagOriginal="valid"), for_training=True)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.inkml", format_annotated_fraction(), "unstated"),
        ("a.inkml", make_inkml(truth="x", UI="my tablet"), "unstated"),
        ("a.inkml", make_inkml(truth="x", UI="CROHME_2016_1"), "crohme"),
        ("a.jsonl", make_record("latex:amsmath:dotsb"), "unstated"),
        ("a.jsonl", make_record(id="mathnote:7"), "mathnote"),
    ],
)
def test_source_is_stated_by_file_or_user(tmp_path, name, text, expected):
    def load_source(**options):
        return load_file(tmp_path, name, text, **options).samples[0].source

    assert load_source() == expected
    assert load_source(source="own") == expected.replace("unstated", "own")
    assert load_source(source="own", path_sources={tmp_path.parent: "uji", tmp_path: "mathwriting"}) == "mathwriting"


def test_unstated_source_has_unknown_licence():
    assert describe_sources(["unstated"])[0]["licence"].startswith("unknown")


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("\\frac", ("-", "\\frac")),
        ("\\overline", ("-", "\\bar")),
        ("\\hat", ("\\wedge", "\\hat")),
        ("\\ge", ("\\geq", "")),
    ],
)
def test_mathwriting_symbol_labels(tmp_path, label, expected):
    dataset = load_file(tmp_path, "a.inkml", make_inkml(label=label, splitTagOriginal="symbols"))
    assert [(sample.label, sample.role) for sample in dataset.samples] == [expected]
    assert dataset.latex_formulas == []


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({"label": "\\sin x", "normalizedLabel": "sinx"}, "sinx"),
        ({"label": "\\sqrt{x}"}, "\\sqrt{x}"),
        ({"truth": "$x^2$"}, "x^2"),
    ],
)
def test_formula_with_only_latex_label(tmp_path, annotations, expected):
    dataset = load_file(tmp_path, "a.inkml", make_inkml(**annotations))
    assert [formula.latex for formula in dataset.latex_formulas] == [expected]
    assert dataset.samples == dataset.formulas == []


def test_math_delimiters_are_stripped():
    expected = {"$$x$$": "x", "\\(x\\)": "x", "$": "$", "\\$": "\\$", "$5\\$$": "5\\$", "$x \\ $": "x", "x\\": "x\\"}
    assert {latex: strip_math_delimiters(latex) for latex in expected} == expected


def test_matrix_layout(tmp_path):
    labels = "(abcd)2"
    tokens = {label: f'<mi xml:id="{label}">{label}</mi>' for label in labels}
    table = "".join(f"<mtr><mtd>{tokens[a]}</mtd><mtd>{tokens[b]}</mtd></mtr>" for a, b in ("ab", "cd"))
    math = f"{tokens['(']}<mrow><mtable>{table}</mtable><msup>{tokens[')']}{tokens['2']}</msup></mrow>"
    groups = "".join(
        f'<traceGroup><annotation type="truth">{label}</annotation><annotationXML href="{label}"/>'
        f'<trace id="t{index}">{index} 0, {index} 1</trace></traceGroup>'
        for index, label in enumerate(labels)
    )
    text = format_inkml([], f"<annotationXML><math>{math}</math></annotationXML>{groups}")
    [formula] = load_file(tmp_path, "a.inkml", text).formulas
    edges = {f"{labels[parent]} {relation.name} {labels[child]}" for parent, child, relation in formula.edges}
    assert edges == {"( TABLE a", "a CELL b", "a LINE c", "c CELL d", "( RIGHT )", ") SUP 2"}


def test_every_unused_file_is_named(tmp_path):
    contents = {
        "a.jsonl": make_record(),
        "ink.xml": make_inkml(truth="x"),
        "settings.json": "{}",
        "unlabelled.png": "",
        "unlabelled.inkml": make_inkml(),
        "truth.json": '{"missing.png": "x"}',
    }
    for name, text in contents.items():
        (tmp_path / name).write_text(text)
    dataset = load_ink_dataset([tmp_path, tmp_path / "a.jsonl"])
    assert len(dataset.samples) == 1
    messages = "\n".join(dataset.format_messages())
    assert [name for name in [*contents, "missing.png"] if name not in messages] == []


def test_conflicting_image_labels_are_refused(tmp_path):
    with pytest.raises(InputError, match="two different labels"):
        load_file(tmp_path, "truth.json", '{"1.png": "x", "1.png": "y"}')


def write_archive(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members:
                archive.writestr(name, data)
        return
    with tarfile.open(path, "w:gz") as archive:
        for name, data in members:
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
def test_archive_is_streamed_and_results_are_in_name_order(tmp_path, name):
    member_bytes, labels = 1 << 20, "zyxwvutsrqponmlkjihgfedcba"
    write_archive(
        tmp_path / name, [(f"{label}.jsonl", make_record(label).ljust(member_bytes).encode()) for label in labels]
    )
    tracemalloc.start()
    try:
        dataset = load_ink_dataset([tmp_path / name])
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [sample.label for sample in dataset.samples] == sorted(labels)
    assert peak_bytes < len(labels) * member_bytes / 2


def test_nested_archives_share_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_ARCHIVE_BYTES", 15_000)
    write_archive(tmp_path / "inner.zip", [("a.jsonl", make_record().ljust(10_000))])
    write_archive(
        tmp_path / "outer.zip", [(name, (tmp_path / "inner.zip").read_bytes()) for name in ("1.zip", "2.zip")]
    )
    with pytest.raises(InputError, match="bytes in an archive"):
        load_ink_dataset([tmp_path / "outer.zip"])


def test_training_excludes_test_splits_in_nested_archives_and_reports_invalid_files(tmp_path):
    with zipfile.ZipFile(inner := tmp_path / "inner.zip", "w") as archive:
        for name, text in {
            "Train/a": format_annotated_fraction(),
            "TestEM2014/b": format_annotated_fraction(),
            "Train/c": "",
        }.items():
            archive.writestr(f"{name}.inkml", text)
    with tarfile.open(package := tmp_path / "package.tar.gz", "w:gz") as archive:
        archive.add(inner, "inner.zip")
    dataset = load_ink_dataset([package], for_training=True)
    assert (len(dataset.formulas), len(dataset.skipped)) == (1, 1)
    assert len(dataset.unreadable) == 1 and "Train/c.inkml" in dataset.unreadable[0]


def test_archive_over_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_ARCHIVE_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.jsonl", json.dumps({"label": "x", "strokes": FRACTION}) + " " * 1000)
    with pytest.raises(InputError, match="bytes in an archive: the limit is 1,000"):
        load_ink_dataset([tmp_path / "big.zip"])
