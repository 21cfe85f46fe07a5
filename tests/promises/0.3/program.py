"""Uses what release 0.3 added to the Python package."""

import zonetrace


def declare_types():
    empty = zonetrace.Table({"ts": [], "share": []}, types={"ts": "integer", "share": "real"})
    assert [empty[name].dtype.kind for name in empty.columns] == ["i", "f"]


declare_types()
