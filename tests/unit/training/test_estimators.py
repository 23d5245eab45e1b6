from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from inkmath.datasets.ink_dataset import load_ink_dataset
from inkmath.training.estimators import InkFeatures, SpectralLabeller
from tests.support.synthetic_inputs import (
    write_dataset,
)


def test_estimators_work_in_a_pipeline_and_a_grid_search(tmp_path):
    samples = load_ink_dataset([write_dataset(tmp_path / "ink.jsonl")]).samples
    pipeline = make_pipeline(InkFeatures(), StandardScaler(), SpectralLabeller())
    search = GridSearchCV(pipeline, {"spectrallabeller__t": [0.5, 2]}, cv=2)
    assert search.fit([sample.ink for sample in samples], [sample.label for sample in samples]).best_score_ > 0.95
