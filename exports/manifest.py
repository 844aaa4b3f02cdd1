"""A release's manifest: its format, how it was made, and the hash of every other file."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from adjudica.exports.columns import FORMAT, MANIFEST
from adjudica.exports.folders import files_in


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_manifest(folder: Path, about: Mapping[str, object]) -> None:
    hashes = {name: sha256(folder / name) for name in files_in(folder)}
    text = json.dumps({"format": FORMAT, **about, "files": hashes}, indent=2, allow_nan=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="ascii", newline="\n")
