import pytest

from inkmath.models import serialisation


@pytest.fixture(autouse=True)
def hide_shipped_weights(monkeypatch):
    """Make loading a shipped model fail: a test that needs one belongs in tests/integration."""
    monkeypatch.setattr(serialisation, "WEIGHTS_DIRECTORY", serialisation.WEIGHTS_DIRECTORY / "missing")
