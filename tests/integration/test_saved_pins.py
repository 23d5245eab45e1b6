import subprocess
import sys

from inkmath import Pin
from tests.support.synthetic_inputs import FRACTION_LATEX, format_annotated_fraction

MISLABELLED = format_annotated_fraction().replace('"truth">3<', '"truth">\\beta<')
PINNED = MISLABELLED.replace('"truth">\\beta<', '"inkmath-pin">\\beta<')


def test_saved_pin_applies_and_caller_pin_overrides_it(recognizer):
    assert recognizer.recognize(PINNED.encode(), "formula").latex == "\\frac{x^{2}}{\\beta}"
    assert recognizer.recognize(PINNED.encode(), "formula", pins=[Pin([4], label="z")]).latex == "\\frac{x^{2}}{z}"


def test_command_applies_saved_pin_and_ignores_ground_truth(tmp_path):
    (tmp_path / "pin.inkml").write_text(PINNED)
    (tmp_path / "truth.inkml").write_text(MISLABELLED)
    command = [sys.executable, "-m", "inkmath", "recognize", "--mode", "formula", tmp_path]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line.rpartition(": ")[2] for line in lines] == ["\\frac{x^{2}}{\\beta}", FRACTION_LATEX]
