"""The model file: safetensors, with one JSON header and a checksum. docs/model-file.md has more."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from novikoff.atomic import atomic_write
from novikoff.errors import ModelError
from novikoff.saving.migrations import FORMAT_VERSION, migrate
from novikoff.saving.sparse import with_zeros, without_zeros
from novikoff.training import Snapshot

_KEY = "novikoff"  # just one, since safetensors writes several in a random order


@contextmanager
def restoring(path: str | os.PathLike[str]) -> Iterator[None]:
    """Blame the file for whatever goes wrong while its snapshot is made into a model."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        reason = error if isinstance(error, ModelError) else repr(error)
        raise ModelError(f"{path} is not a valid model file. {reason} Train it again.") from error


def write_snapshot(kind: str, snapshot: Snapshot, path: str | os.PathLike[str]) -> None:
    # safetensors writes wrong values for arrays in any other order.
    arrays = {name: np.ascontiguousarray(array) for name, array in snapshot.arrays.items()}
    arrays, shapes = without_zeros(arrays)
    header = {"format_version": FORMAT_VERSION, "kind": kind, "content": snapshot.meta}
    header["sparse"] = shapes
    header["checksum"] = _checksum(header, arrays)
    try:
        encoded = safetensors.numpy.save(arrays, {_KEY: json.dumps(header)})
    except safetensors.SafetensorError as error:
        raise ModelError(f"The model cannot be saved ({error}). Use fewer categories.") from error
    with atomic_write(path) as file:
        file.write(encoded)


def read_snapshot(path: str | os.PathLike[str]) -> tuple[str, Snapshot]:
    Path(path).open("rb").close()  # says better than safetensors why a file does not open
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()[_KEY])
            version = header["format_version"]
            if known := type(version) is int and 1 <= version <= FORMAT_VERSION:
                checksum, kind, content = header.pop("checksum"), header["kind"], header["content"]
                arrays = {name: file.get_tensor(name) for name in sorted(file.keys())}
    except Exception as error:  # whatever a stranger's bytes make the parsers raise
        raise ModelError(
            f"{path} is not a novikoff model file, or it is cut short. Copy or train it again."
        ) from error
    if not known:
        raise ModelError(
            f"{path} has format version {version!r}, and this novikoff reads up to version "
            f"{FORMAT_VERSION}. Upgrade novikoff."
        )
    if checksum != _checksum(header, arrays):
        raise ModelError(f"{path} is damaged: its checksum is wrong. Copy or train it again.")
    with restoring(path):
        snapshot = Snapshot(content, with_zeros(arrays, header.get("sparse", {})))
        migrate(kind, snapshot, version)
    return kind, snapshot


def _checksum(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> str:
    layout = {name: [array.dtype.name, array.shape] for name, array in arrays.items()}
    digest = hashlib.sha256(json.dumps([header, layout], sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].reshape(-1).data)
    return digest.hexdigest()
