"""Uses what release 0.3 added to the Python package."""

import zonetrace


def declare_types():
    empty = zonetrace.Table({"ts": [], "share": []}, types={"ts": "integer", "share": "real"})
    assert [empty[name].dtype.kind for name in empty.columns] == ["i", "f"]


MARKERS = b"""app-7 (7) [000] .... 1.000: tracing_mark_write: B|7|VerifyClass a.B
app-7 (7) [000] .... 1.020: tracing_mark_write: E|7
"""
LOG = b"""1700000000.005     7     7 I Tag     : started
1700000000.010     7     7 E Tag     : failed
"""


def ask_of_a_phone():
    trace = zonetrace.merge(MARKERS, LOG, offsets=[None, -1_699_999_999_000_000_000])
    assert [line.ts for line in trace.logs(priority="E", grep="FAIL")] == [1_010_000_000]
    why = trace.explain()
    assert [row.diagnosis for row in why.diagnoses] == ["class_loading"] and len(why.log) == 2
    summary = trace.summary()
    assert summary.headline.columns and len(summary.sections) > 0
    absent = [
        trace.surfaces(),
        trace.input_events(),
        trace.binder_calls(stats=True),
        trace.lock_waits(stats=False),
        trace.incidents(),
        trace.process_memory(),
        trace.power_rails(),
        trace.packages(),
    ]
    assert all(table.columns and len(table) == 0 for table in absent)


declare_types()
ask_of_a_phone()
