"""Running a command in this process, through the real entry point."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from adjudica.cli.main import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def adjudica(*arguments, study=None):
    """`study` is a Study or where it is."""
    where = [] if study is None else ["--study", getattr(study, "location", study)]
    out, err, code = io.StringIO(), io.StringIO(), 0
    with (
        patch("sys.argv", ["adjudica", *map(str, (*arguments, *where))]),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as ending:
            code = ending.code or 0
    return Ran(code, out.getvalue(), err.getvalue())
