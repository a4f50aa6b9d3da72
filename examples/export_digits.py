"""Write digits-train.csv and digits-test.csv into a folder: python export_digits.py FOLDER

The data ships with scikit-learn: 1,797 images of 8 x 8 pixels, from "Optical Recognition of
Handwritten Digits" by E. Alpaydin and C. Kaynak, UCI Machine Learning Repository.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
digits = load_digits()
header = ",".join([*digits.feature_names, "digit"])
rows = np.column_stack([digits.data, digits.target])
parts = train_test_split(rows, test_size=0.25, stratify=digits.target, random_state=0)
for name, part in zip(("train", "test"), parts, strict=True):
    np.savetxt(folder / f"digits-{name}.csv", part, "%d", ",", header=header, comments="")
print(f"Wrote handwritten digits (E. Alpaydin and C. Kaynak, UCI) to {folder}/digits-*.csv")
