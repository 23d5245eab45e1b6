"""Images of handwriting: exact matches by `same_formula`, and the decision between handwritten and typeset."""

from inkmath import InputError, Recognizer
from inkmath.datasets.image_dataset import load_image_dataset
from inkmath.evaluation.latex_match import is_same_formula
from inkmath.inputs import coerce_input
from tests.support.datasets import DATA, load_dataset
from tests.support.handwriting_images import draw_ink, photograph_ruled_paper


def load_images(name, step=1):
    return [(image.data, image.latex) for image in load_image_dataset(DATA / f"{name}.tar.xz")[::step]]


def load_real_handwriting(step=1):
    images = load_image_dataset(DATA / "typeset/real-images.tar.xz")
    return [(image.data, image.latex) for image in images if image.name.startswith(("photohand", "tablet"))][::step]


def draw_on_white(formulas):
    return ((draw_ink(formula.ink), formula.latex) for formula in formulas)


def draw_on_ruled_paper(formulas):
    return ((photograph_ruled_paper(formula.ink, seed), formula.latex) for seed, formula in enumerate(formulas))


DATASETS = {
    "scans": lambda step: load_images("scans/test", step),
    "CROHME 2014 on white": lambda step: draw_on_white(load_dataset("test2014").formulas[::step]),
    "CROHME 2014 as photos of ruled paper": lambda step: draw_on_ruled_paper(load_dataset("test2014").formulas[::step]),
    "real-images, handwritten": load_real_handwriting,
}


def recognize_latex(recognizer, image):
    try:
        return recognizer.recognize(image, "formula", 1).latex
    except InputError:
        return ""


def evaluate_images(labelled_images, recognizer=None):
    recognizer = recognizer or Recognizer()
    outcomes = [is_same_formula(recognize_latex(recognizer, image), latex) for image, latex in labelled_images]
    return {"images": len(outcomes), "exactly right": round(100 * sum(outcomes) / len(outcomes), 2)}


def evaluate_style(name, is_handwritten, step=1):
    """An image that cannot be decoded counts as a wrong decision."""
    registry = Recognizer()._registry
    images = load_images(name, step)
    correct_count = 0
    for data, _ in images:
        try:
            correct_count += registry.is_handwritten(coerce_input(data)) == is_handwritten
        except InputError:
            continue
    return {"images": len(images), "correct style": round(100 * correct_count / len(images), 2)}


def measure():
    for name, load in DATASETS.items():
        yield name, evaluate_images(load(1))
    yield "scans, judged handwritten", evaluate_style("scans/test", True)
    for name in ("im2latex", "latex-symbols", "katex-screenshots"):
        yield f"{name}, judged typeset", evaluate_style(f"typeset/{name}", False)
