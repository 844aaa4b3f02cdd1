"""A study: a folder with a database, and editable copies of its codebook and judges."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from adjudica.codebooks.errors import AdjudicaError
from adjudica.codebooks.files import parse_codebook, read_settings
from adjudica.codebooks.model import Codebook, Question
from adjudica.stores import questions, studies
from adjudica.stores.database import Database
from adjudica.stores.files import replacing, write_text
from adjudica.stores.sql import Connection
from adjudica.study import revisions
from adjudica.study.revisions import CODEBOOK

DATABASE = "study.db"
JUDGES = "judges.toml"

_NO_JUDGES = """\
# One table for each judge. `adjudica judge add` and the Judges screen write here, and so can you:
#
# [judges.gpt]
# model = "openai/gpt-4.1"
# reason = true
# parameters = { temperature = 0 }
"""


class NoStudyError(AdjudicaError):
    """The folder holds no study."""


class CodebookChangedError(AdjudicaError):
    """Somebody revised the codebook after this program read it. `Study.refresh` catches up."""


class Study:
    codebook: Codebook
    codebook_version: int
    versions: dict[str, questions.Version]
    """The current version of each question, by id: `.question` and `.pk` are what rows refer to."""

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder = folder
        self.database = database
        self.read = database.read
        self.write = database.write
        with self.read() as db:
            self.id, self.name, self.seed, self.notice = studies.info(db)
        self._edition = 0
        self.refresh()

    @classmethod
    def create(cls, folder: Path, codebook_text: str, *, seed: int = 0, notice: str = "") -> Self:
        codebook = parse_codebook(codebook_text)
        if (folder / DATABASE).exists():
            raise AdjudicaError(f"{folder} already holds a study.", "Choose another folder.")
        if (folder / CODEBOOK).exists() and read_settings(folder / CODEBOOK) != codebook_text:
            raise AdjudicaError(
                f"{folder / CODEBOOK} exists and is another codebook.",
                f"Start from it with --codebook {folder / CODEBOOK}, or choose another folder.",
            )
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / DATABASE) as draft:
            database = Database.create(draft)
            try:
                with database.write() as db:
                    studies.create(db, folder.resolve().name, seed, notice)
                    studies.add_document(db, JUDGES, _NO_JUDGES)
                    revisions.adopt(db, codebook_text, codebook)
            finally:
                database.close()
        study = cls.open(folder)
        study.editable(JUDGES)
        return study

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        folder = Path(path).expanduser()
        if folder.name == DATABASE:
            folder = folder.parent
        if not (folder / DATABASE).is_file():
            raise NoStudyError(
                f"There is no study in {folder.resolve()}.",
                "Name one with --study PATH, start one with `adjudica init`, or try `adjudica demo`.",
            )
        database = Database.open(folder / DATABASE)
        try:
            return cls(folder, database)
        except BaseException:
            database.close()
            raise

    def refresh(self) -> None:
        """Read in codebook.toml if it was edited, and catch up with revisions made elsewhere."""
        text, edited = self.editable(CODEBOOK)
        if edited:
            try:
                codebook = parse_codebook(text)
                with self.write() as db:
                    revisions.adopt(db, text, codebook)
            except AdjudicaError as error:
                way_back = f"Mend {self.folder / CODEBOOK}, or delete it to get the last good version back."
                raise type(error)(error.message, f"{error.hint}\n{way_back}".strip()) from None
        with self.read() as db:
            latest = studies.documents(db, CODEBOOK, limit=1)[0]
            self.versions = questions.current_versions(db)
        if latest.edition != self._edition:
            self.codebook = parse_codebook(latest.text)
            self.codebook_version, self._edition = latest.version, latest.edition
        # A mistake in judges.toml must not keep anybody from labelling; the judge commands report it.
        with suppress(AdjudicaError):
            text, judges_edited = self.editable(JUDGES)
            if edited or judges_edited:
                from adjudica.study.judging.adoption import adopt

                with self.write() as db:
                    adopt(db, text, self.codebook)

    def editable(self, name: str) -> tuple[str, bool]:
        """An editable copy's text, and whether it differs from the study's. A missing one is restored."""
        with self.read() as db:
            stored = studies.documents(db, name, limit=1)[0].text
        if not (self.folder / name).exists():
            write_text(self.folder / name, stored)
        text = read_settings(self.folder / name)
        return text, text != stored

    @contextmanager
    def write_answers(self) -> Iterator[Connection]:
        """A write transaction for values of this codebook, refused if it is no longer the study's."""
        with self.write() as db:
            if studies.edition(db, CODEBOOK) != self._edition:
                raise CodebookChangedError(
                    "The codebook has just been revised, so this was not saved.", "Try again."
                )
            yield db

    def questions_by_pk(self) -> dict[int, Question]:
        """In the codebook's order."""
        return {self.versions[question.id].question: question for question in self.codebook.questions}

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
