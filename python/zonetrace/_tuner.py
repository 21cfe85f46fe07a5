"""What a tuner learnt."""

import os

from . import _core
from ._sources import Source, inputs_of, load_options, named_file
from ._table import Table


def tuner(source: Source) -> Table:
    """A row for each option of each context in a tuner's saved state: a path, bytes or an open file."""
    with named_file(source, load_options()) as (path, name):
        return Table._of(_core.tuner_table(path, os.fsencode(name)), inputs_of(source))
