"""Accuracy on images of single symbols. Asana Math is in neither the training data nor the reference glyphs."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from inkmath import Recognizer
from inkmath.catalogue import load_symbols, resolve_symbol
from inkmath.datasets.image_dataset import load_image_dataset
from inkmath.evaluation.symbols import compute_symbol_metrics
from inkmath.gallery import reference_glyphs
from inkmath.image.point_sampling import sample_edge_points
from inkmath.inputs import coerce_input
from inkmath.models import load_shipped_model
from inkmath.training.glyphs import find_font
from inkmath.training.rendering.outlines import Font
from tests.support.datasets import DATA
from tests.support.synthetic_inputs import encode_image

IMAGE_TRANSFORMS = {
    "unmodified": lambda image: image,
    "inverted": ImageOps.invert,
    "JPEG 75": lambda image: encode_image(image, "JPEG", quality=75),
}


def decode_on_white(data):
    image = Image.open(io.BytesIO(data)).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


@cache
def render_glyphs(font_name, font_size=24):
    """Return an image of each character of the `picture` model's classes that the font contains."""
    path, classes = find_font(font_name), set(load_shipped_model("picture").header["classes"])
    outlines, font, images = Font(path), ImageFont.truetype(path, font_size, layout_engine=ImageFont.Layout.BASIC), {}
    for char in dict.fromkeys(symbol.unicode for id_, symbol in load_symbols().items() if id_ in classes):
        if outlines.get_outline(char):
            images[char] = Image.new("L", (font_size * 4, font_size * 3), 255)
            ImageDraw.Draw(images[char]).text((font_size, font_size * 2), char, 0, font, "ls")
    return images


def compute_character_accuracy(ranked_ids, chars):
    ranks = [
        [*dict.fromkeys(resolve_symbol(id_).unicode for id_ in ids), char].index(char)
        for ids, char in zip(ranked_ids, chars, strict=True)
    ]
    return {"glyphs": len(chars)} | {f"top-{n}": round(float(np.mean(np.less(ranks, n)) * 100), 2) for n in (1, 5)}


def evaluate_glyphs(images, transform=IMAGE_TRANSFORMS["unmodified"], recognizer=None):
    results = (recognizer or Recognizer()).recognize_symbols(map(transform, images.values()), top=30)
    return compute_character_accuracy([[c.id for c in result.candidates] for result in results], images)


def evaluate_latex_symbols(transform=None):
    samples = load_image_dataset(DATA / "typeset/latex-symbols.tar.xz")
    images = [coerce_input(transform(decode_on_white(sample.data)) if transform else sample.data) for sample in samples]
    return compute_symbol_metrics(
        Recognizer(), images, [resolve_symbol(sample.latex).id for sample in samples]
    ).summarise()


def compare_ranking_methods(images):
    """Evaluate each ranking of the network's top 20 without a prior, then the recognizer with and without rescoring."""
    symbol_recognizer = Recognizer().get_component("picture")
    rankings = {"network alone": [], "shape contexts alone": [], "with spectral labelling": []}
    for image in images.values():
        intensity_image = coerce_input(image)
        shortlist = np.argsort(-symbol_recognizer.predict([intensity_image]).logits[0])[:20]
        points = sample_edge_points(intensity_image.to_float())
        class_indices, matches = symbol_recognizer.references.match_classes(points, shortlist)
        soft_labels = reference_glyphs.compute_soft_labels(matches, class_indices, shortlist)
        orders = (
            shortlist,
            class_indices[np.argsort([match.distance for match in matches])],
            shortlist[np.argsort(-soft_labels)],
        )
        for ranked_ids, order in zip(rankings.values(), orders, strict=True):
            ranked_ids.append([symbol_recognizer.classifier.classes[index] for index in order])
    without_rescoring = Recognizer()
    without_rescoring.get_component("picture").rescore_shortlist = lambda *_: None
    return {name: compute_character_accuracy(ranked_ids, images) for name, ranked_ids in rankings.items()} | {
        "network and prior": evaluate_glyphs(images, recognizer=without_rescoring),
        "shipped fusion": evaluate_glyphs(images),
    }


def measure():
    asana = render_glyphs("Asana-Math.otf")
    for name, transform in IMAGE_TRANSFORMS.items():
        yield f"Asana Math at 24 px, {name}", evaluate_glyphs(asana, transform)
        yield f"latex-symbols, {name}", evaluate_latex_symbols(None if name == "unmodified" else transform)
    yield "methods, on Asana Math", compare_ranking_methods(asana)
