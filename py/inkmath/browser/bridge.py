"""The Python side of the worker's RPC. Requests and responses are JSON text, so JavaScript has no proxy to free."""

import sys
from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Bytes
from ..errors import InputError
from ..gallery.examples import Example, create_example, pack_strokes, parse_records
from ..gallery.merging import Annotation, MergePolicy, select_updates
from ..gallery.store import NotAGalleryError, read_examples
from ..image import extract_intensity
from ..ink import coerce_ink
from ..ink.gestures import classify_gesture
from ..inputs import Input, coerce_input, read_input
from ..io.json_text import parse_json, serialise_json
from ..models.serialisation import MissingModelError
from ..recognizer.batch_labeller import BatchLabeller
from ..recognizer.markup import convert
from ..recognizer.ranking import create_vocabulary_key
from ..recognizer.recognizer import Recognizer
from .packed_strokes import SIZES_KEY, unpack_strokes
from .page_readings import PageReadings

type Record = dict[str, Any]


class Bridge:
    """Every public method except `call` and `warm_up` is an RPC method, typed in `web/src/protocol.ts`.

    A `source` is strokes, a gallery record, `{"file": n}` or `{"pixels": n, "width": w, "scale": s}`, where n indexes
    the buffers and s is the factor by which the page reduced the image. The strokes of `records` may be in buffer 0.
    """

    def __init__(self) -> None:
        self._recognizer = Recognizer()
        self._buffers: Any = ()
        self._batch_labeller: BatchLabeller | None = None
        self._page_readings = PageReadings()
        self._staged_inputs: dict[str, Input] = {}  # of the records that were last validated, by id

    def call(self, method: str, arguments: str, buffers: Any = ()) -> str:
        """Run `method` with the JSON object `arguments`, and return the response envelope as JSON text.

        Its `status` is "ok" (with `value`), "error" (with `message`), "missing_model" (with `message`, and the
        `part` to download before the call is repeated), or "missing_modules" (with `message`) if the call is to be
        repeated once the remaining modules have been downloaded.
        """
        self._buffers = buffers
        try:
            value = getattr(self, method)(**parse_json(arguments, pack_strokes))
            response = {"status": "ok", "value": value}
        except MissingModelError as error:
            response = {"status": "missing_model", "part": error.component, "message": str(error)}
        except ImportError as error:
            sys.path_importer_cache.clear()  # it has the directory listings from before the download
            response = {"status": "missing_modules", "message": str(error)}
        except InputError as error:
            response = {"status": "error", "message": str(error)}
        finally:
            self._buffers = ()
        return serialise_json(response)

    def warm_up(self) -> None:
        """Import and cache what a drawn symbol needs, so that the library pack and the memory snapshot include it."""
        strokes = [[[0, 0], [9, 9]], [[0, 9], [9, 0]]]
        self.recognize({"strokes": strokes})
        self._recognizer.detect_symbols([coerce_ink(strokes)])
        self.classify_gesture(strokes[:1], strokes[1], [])

    def load_model(self, source: Any) -> str:
        """As `Recognizer.load`."""
        return self._recognizer.load(self._get_buffer(source["file"]))

    def recognize(self, source: Any, **options: Any) -> Record:
        """As `Recognizer.recognize`."""
        is_file = isinstance(source, dict) and "file" in source  # passed as bytes, so that its saved pins apply
        decoded = self._get_buffer(source["file"]) if is_file else self._decode_source(source)
        result: Record = self._recognizer.recognize(decoded, **options).as_dict()
        return result

    def recognize_unless_page(self, source: Any, top: int = 10, vocabulary: Any = None) -> Record | None:
        """As `recognize` in auto mode, but return None for a page, which the caller can then read in steps."""
        decoded = self._decode_source(source)
        if symbol_result := self._recognizer.detect_symbols([decoded], top, create_vocabulary_key(vocabulary))[0]:
            return symbol_result.as_dict()
        if self._recognizer.is_page(decoded):
            return None
        return self._recognizer.recognize(decoded, "formula", top, vocabulary).as_dict()

    def find_formula_box(self, source: Any) -> list[float] | None:
        """Return the box around the writing in a photo, or None if there is none."""
        image = self._decode_source(source)
        box: list[float] | None = self._recognizer.get_component("picture-ink").find_formula_box(image)
        return box

    def start_page(self, reading_id: int, source: Any, **options: Any) -> None:
        """Open a reading, with the options of `Recognizer.read_page`. The source's scale gives the boxes' unit."""
        from ..document.page_image import extract_page_intensity

        image = extract_page_intensity(self._get_pixels(source), source["scale"])
        self._page_readings[reading_id] = self._recognizer.read_page(image, **options)

    def continue_page(self, reading_id: int) -> Record:
        """As `PageReadings.advance`."""
        return self._page_readings.advance(reading_id)

    def finish_page(self, reading_id: int, text_layer: list[Record]) -> list[str | int]:
        """As `PageReadings.finish`."""
        return self._page_readings.finish(reading_id, text_layer)

    def close_page(self, reading_id: int) -> None:
        """Free a reading, whether or not it is finished."""
        self._page_readings.pop(reading_id, None)

    def write_formula_markdown(self, latex: str, tag: str | None, is_display: bool) -> str:
        """As `pages.write_formula_markdown`."""
        from ..recognizer.pages import write_formula_markdown

        return write_formula_markdown(latex, tag, is_display)

    def index_formulas(self, formulas: list[Record]) -> list[Any]:
        """As `query.index_formula`, for the `tree` and `score` of each formula."""
        from ..search.query import index_formula

        return [index_formula(**formula) for formula in formulas]

    def score_formulas(self, query: str, formulas: list[Any]) -> list[float | None]:
        """As `Query.score`, for results of `index_formulas`."""
        from ..search.query import IndexedFormula, Query

        parsed_query = Query(query, self._list_gallery_labels())
        return [parsed_query.score(IndexedFormula(*fields)) for fields in formulas]

    def convert(self, latex: str) -> Record:
        """As `inkmath.convert`. The labels of the gallery are accepted as commands."""
        return convert(latex, self._list_gallery_labels()).as_dict()

    def classify_gesture(self, strokes: list[Any], new_stroke: Any, groups: list[list[int]]) -> Record | None:
        """As `gestures.classify_gesture`."""
        *ink, stroke = coerce_ink([*strokes, new_stroke])
        gesture = classify_gesture(ink, stroke, groups)
        return gesture._asdict() if gesture else None

    def explain(self, source: Any, label: str) -> Record:
        """As `Recognizer.explain`."""
        return self._recognizer.explain(self._decode_source(source), label)

    def read_ink(self, source: Any) -> Record:
        """Return the strokes of an InkML or JSON file, and the pins saved with them."""
        strokes, pins = read_input(self._get_buffer(source["file"]))
        return {"strokes": strokes, "pins": pins}

    def create_record(self, source: Any, label: str | None) -> Record:
        """Return the gallery record of one input. Nothing is stored."""
        return create_example(self._decode_source(source), label).to_record()

    def read_batch_file(self, source: Any) -> list[Record]:
        """Return the record of a drawing or image, or all the records of a gallery file."""
        try:
            return [self.create_record(source, None)]
        except InputError:
            if "file" in source:
                with suppress(NotAGalleryError):
                    return [example.to_record() for example in read_examples(self._get_buffer(source["file"]))]
            raise

    def read_gallery_file(self, source: Any) -> list[Record]:
        """As `validate_records`, for a gallery file."""
        examples = read_examples(self._get_buffer(source["file"]))
        self._stage_examples(examples)
        return [example.to_record() for example in examples]

    def validate_records(self, records: Any) -> list[Record]:
        """Return `records` with their ids recomputed and their labels normalised, if the gallery can hold them.

        A record whose strokes were packed is returned without them, because validation does not change those.
        """
        examples = self._parse_records(records)
        self._stage_examples(examples)
        validated_records = [example.to_record() for example in examples]
        for record, validated_record in zip(records, validated_records, strict=True):
            if SIZES_KEY in record:
                validated_record.pop("strokes", None)
        return validated_records

    def select_updates(self, stored: list[Any], incoming: list[Any], policy: MergePolicy) -> list[int]:
        """As `merging.select_updates`, with each annotation as a list."""
        annotations = [Annotation(*fields) for fields in incoming]
        return select_updates({fields[0]: Annotation(*fields) for fields in stored}, annotations, policy)

    def sync_gallery(self, records: Any, removed_ids: list[str]) -> None:
        """Apply changes of the stored gallery. Drawings are embedded now, so that no one request waits for them all."""
        gallery = self._recognizer.gallery
        for example_id in removed_ids:
            if example_id in gallery:
                gallery.remove(example_id)
        gallery.merge(self._parse_records(records), "replace_all")
        self._recognizer.get_component("symbol").embed_gallery()

    def sync_staged(self, annotations: list[Any]) -> None:
        """As `sync_gallery`, for records that were last validated. Each annotation is a list."""
        examples = [
            Example(example_id, label, self._staged_inputs[example_id], guess, confidence)
            for example_id, label, guess, confidence in annotations
        ]
        self._recognizer.gallery.merge(examples, "replace_all")
        self._recognizer.get_component("symbol").embed_gallery()

    def label_batch(self, records: Any, labels: list[str | None]) -> list[Record] | None:
        """As `Recognizer.label`. If `records` is None it reuses the last batch, or returns None if there is none."""
        if records is not None:
            inputs = [example.item for example in self._parse_records(records)]
            self._batch_labeller = BatchLabeller(inputs, self._recognizer.get_symbol_recognizer)
        if self._batch_labeller is None:
            return None
        return [result._asdict() for result in self._batch_labeller.label(labels)]

    def _parse_records(self, records: Any) -> list[Example]:
        if self._buffers:
            unpack_strokes(records, self._get_buffer(0))
        return parse_records(records)

    def _stage_examples(self, examples: list[Example]) -> None:
        self._recognizer.gallery.check_capacity(example.id for example in examples)
        self._staged_inputs = {example.id: example.item for example in examples}

    def _list_gallery_labels(self) -> set[str]:
        return {example.label for example in self._recognizer.gallery.list() if example.label}

    def _get_pixels(self, source: Record) -> Bytes:
        return np.frombuffer(self._get_buffer(source["pixels"]), np.uint8).reshape(-1, source["width"], 4)

    def _get_buffer(self, index: int) -> bytes:
        data: bytes = self._buffers[index].to_bytes()
        return data

    def _decode_source(self, source: Any) -> Input:
        if not isinstance(source, dict):
            return coerce_input({"strokes": source})
        if "file" in source:
            return coerce_input(self._get_buffer(source["file"]))
        if "pixels" in source:
            return extract_intensity(self._get_pixels(source), source.get("scale", 1))
        if "picture" in source:
            return parse_records([source])[0].item
        return coerce_input(source)
