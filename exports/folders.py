"""Writing a release's folder whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from adjudica.codebooks.errors import AdjudicaError
from adjudica.codebooks.scratch import scratch_beside
from adjudica.exports.columns import MANIFEST

_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


class ReleaseExistsError(AdjudicaError):
    """The folder holds an earlier release, which may be replaced on request."""


def files_in(folder: Path) -> list[str]:
    """Relative paths, spelled alike on every system."""
    found = (path for path in folder.rglob("*") if path.is_file() and path.name not in _LITTER)
    return sorted(path.relative_to(folder).as_posix() for path in found)


def require_room(folder: Path, replace: bool) -> None:
    """Only a release's own files are ever replaced."""
    if folder.exists() and not folder.is_dir():
        raise AdjudicaError(f"{folder} is a file, and a release is a folder.", "Choose another name.")
    if not folder.exists() or all(path.name in _LITTER for path in folder.iterdir()):
        return
    try:
        own = {MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, LookupError, TypeError):
        raise AdjudicaError(f"{folder} is not empty.", "Name a new or empty folder.") from None
    if others := [name for name in files_in(folder) if name not in own]:
        raise AdjudicaError(
            f"{folder} holds a release and other files too, such as {others[0]}.",
            "Name a new or empty folder.",
        )
    if not replace:
        raise ReleaseExistsError(
            f"{folder} already holds a release.", "Name another folder, or replace it with --force."
        )


@contextmanager
def replacing_folder(folder: Path, replace: bool) -> Iterator[Path]:
    """A folder to fill, which takes the place of `folder` once it is complete and on disk."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with scratch_beside(folder) as aside:
        draft, earlier = aside / "draft", aside / "earlier"
        draft.mkdir()
        yield draft
        for name in files_in(draft):
            with (draft / name).open("r+b") as written:
                os.fsync(written.fileno())
        require_room(folder, replace)
        if folder.exists():
            folder.rename(earlier)
        try:
            draft.rename(folder)
        except BaseException:
            if earlier.exists():
                earlier.rename(folder)
            raise
