"""Redraw the manual's pictures: python docs/pictures/draw.py

It runs the pages' own examples, and saves the current figure wherever a page shows a PNG file.
"""

import doctest
import os
import re
import tempfile
from pathlib import Path

import matplotlib
from matplotlib import pyplot
from PIL import Image

from novikoff.cli.app import main

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CODE_OR_PICTURE = re.compile(r"```pycon\n(.*?)```|\]\(pictures/([\w-]+\.png)\)", re.DOTALL)

matplotlib.use("agg")
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    Path("examples").symlink_to(ROOT / "examples")
    for page in ("tutorial.md", "plots.md"):
        names = {}
        for code, picture in CODE_OR_PICTURE.findall((HERE.parent / page).read_text("utf-8")):
            for example in doctest.DocTestParser().get_examples(code):
                exec(example.source, names)
            if picture:
                pyplot.savefig(picture, dpi=80, bbox_inches="tight")
                pyplot.close("all")
                Image.open(picture).convert("RGB").quantize(255).save(HERE / picture, optimize=True)
    os.chdir(ROOT)
main(["plot", "examples/textbook.csv", "-o", str(HERE / "textbook.gif")])
