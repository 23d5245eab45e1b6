"""Train the `picture` model: a classifier of rendered glyphs, and the reference glyphs for shape context matching."""

import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path as FilePath
from random import Random

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image
from tqdm import tqdm

from ...arrays import Bytes, Floats
from ...catalogue import Symbol, find_symbol, load_symbols
from ...datasets.ink_dataset import describe_sources
from ...errors import InputError
from ...features.glyphs import extract_glyph_features
from ...image import extract_intensity
from ...image.point_sampling import sample_edge_points
from ...models import Model
from ..augmentation.image_degradation import degrade_image, downsample_rendering
from ..glyphs import find_font
from ..loop import TrainingConfig
from ..rendering.outlines import Font, compute_bounds, load_catalogue_outlines, rasterise_outline, rasterise_to_fit
from ..trainers.mlp import MlpConfig, TrainingSet, encode_labels, train_mlp

# Garamond Math is held out for choosing hyperparameters, and Asana Math for testing.
FONTS = (
    "STIXTwoMath-Regular.otf texgyrepagella-math.otf FiraMath-Regular.otf latinmodern-math.otf "
    "texgyreschola-math.otf texgyrebonum-math.otf texgyretermes-math.otf texgyredejavu-math.otf "
    "XITSMath-Regular.otf NewCMMath-Book.otf LibertinusMath-Regular.otf KpMath-Regular.otf KpMath-Sans.otf "
    "XITSMath-Bold.otf Euler-Math.otf Concrete-Math.otf XCharter-Math.otf Erewhon-Math.otf "
    "GFSNeohellenicMath.otf NotoSansMath-Regular.ttf DejaVuSans.ttf DejaVuSerif.ttf NotoSerif-Regular.ttf "
    "NotoSans-Regular.ttf Symbola_hint.ttf"
).split()
_REFERENCE_FONT_COUNT = 3  # the first fonts also supply reference glyphs
_DEFAULT_STEP_COUNT = 3000
MLP_CONFIG = MlpConfig(widths=(768, 512, 192), dropout=0.15, shared_target=0.3, temperature=1.1)


def train_image_symbols(steps: int | None, seed: int, checkpoint_directory: FilePath) -> Model:
    """Render every catalogue symbol in `FONTS`, and train a `picture` model for `steps` steps, or the default."""
    checkpoint_path = checkpoint_directory / "picture.npz"
    config = TrainingConfig(steps or _DEFAULT_STEP_COUNT, weight_decay=0.2, seed=seed, checkpoint=checkpoint_path)
    renders_per_symbol = config.steps // 10 + 2
    rng = Random(seed)
    fonts = [Font(find_font(name)) for name in FONTS]
    feature_batches, labels, references, reference_labels = [], [], [], []
    for symbol in tqdm(load_symbols().values(), "rendering glyphs", mininterval=2):
        catalogue_outline = load_catalogue_outlines()[symbol.id]
        outlines_by_font = [list(_iter_outlines(symbol, font)) for font in fonts]
        font_outlines = [outline for outlines in outlines_by_font for outline in outlines]
        outlines = [
            font_outlines[index % len(font_outlines)] if font_outlines and index % 5 else catalogue_outline
            for index in rng.sample(range(10 * renders_per_symbol), renders_per_symbol)
        ]
        glyphs = [glyph for outline in outlines if (glyph := render_random_glyph(outline, rng)) is not None]
        feature_batches.append(extract_glyph_features(glyphs)[0].astype(np.float16))
        labels += [symbol.id] * len(glyphs)
        reference_outlines = [variants[0] for variants in outlines_by_font[:_REFERENCE_FONT_COUNT] if variants]
        for outline in [catalogue_outline, *reference_outlines]:
            references.append(_sample_reference_points(outline))
            reference_labels.append(symbol.id)

    classes, class_indices = encode_labels(labels)
    features = np.concatenate(feature_batches)
    training_set = TrainingSet(
        classes,
        class_indices,
        dataset_ids=np.zeros_like(class_indices),
        probabilities=np.full(len(labels), 1 / len(labels)),
        extract_features=lambda indices, _: features[indices].astype(np.float32),
    )
    arrays = train_mlp(training_set, MLP_CONFIG, config, "image symbols")
    arrays["reference.points"] = np.array(references)
    arrays["reference.classes"] = np.searchsorted(classes, reference_labels).astype(np.int16)
    header = {"part": "picture", "classifier": "mlp", "classes": classes, "sources": describe_sources(["synthetic"])}
    return Model(header, arrays)


def _iter_outlines(symbol: Symbol, font: Font) -> Iterator[Path]:
    """Yield the outline of the symbol's character in `font` and, for a letter, of its mathematical italic form."""
    default_symbol = symbol.unicode and find_symbol(symbol.unicode)
    if not default_symbol or (default_symbol.group != symbol.group and not symbol.id.startswith("\\mathscr")):
        return  # a second command for a character, with a glyph of its own
    characters = [symbol.unicode]
    if symbol is default_symbol and symbol.name and symbol.latex_mode != "text" and " WITH " not in symbol.name:
        words = [word for word in symbol.name.split() if word not in ("LATIN", "GREEK", "LETTER", "LUNATE")]
        try:
            characters.append(unicodedata.lookup(" ".join(["MATHEMATICAL ITALIC", *words])))
        except KeyError:
            if symbol.id == "h":
                characters.append("ℎ")  # Unicode's italic h is PLANCK CONSTANT
    yield from filter(None, map(font.get_outline, characters))


def render_random_glyph(outline: Path, rng: Random) -> Floats | None:
    """Render `outline` with a random size, warp and degradation. Returns its intensity, or None if it is blank."""
    max_pixels_per_em = 44 if rng.random() < 0.8 else 90
    pixels_per_em = math.exp(rng.uniform(math.log(14), math.log(max_pixels_per_em)))
    origin, size = compute_bounds(outline)
    # A smooth warp imitates the differences in proportion between typefaces.
    unit_vertices = (outline.vertices - origin) / size
    warped_vertices = (
        unit_vertices
        + np.sin(unit_vertices * np.pi) * [rng.gauss(0, 0.025), rng.gauss(0, 0.025)]
        + np.sin(unit_vertices * 2 * np.pi) * [rng.gauss(0, 0.012), rng.gauss(0, 0.012)]
    )
    transform = Affine2D().scale(rng.lognormvariate(0, 0.08), 1).skew(rng.gauss(0, 0.035), 0)
    warped = Path(transform.transform(warped_vertices * size), outline.codes)

    supersampling = 3 if pixels_per_em < 30 else 2
    shift = (rng.random() * supersampling, rng.random() * supersampling)
    coverage = rasterise_outline(warped, pixels_per_em * supersampling, margin=3 * supersampling, shift=shift)
    height, width = (length // supersampling for length in coverage.shape)
    box = (0, 0, width * supersampling, height * supersampling)
    image = downsample_rendering(Image.fromarray((coverage * 255).astype(np.uint8)), box, (width, height), rng)
    try:
        return extract_intensity(degrade_image(image, rng)).to_float()
    except InputError:
        return None


def _sample_reference_points(outline: Path) -> Bytes:
    """Return edge points of `outline` in half pixels, shape (point_count, 2)."""
    points = sample_edge_points(rasterise_to_fit(outline, 60))
    return np.asarray(np.round(np.stack([points.real, points.imag], 1) * 2).clip(0, 255), np.uint8)
