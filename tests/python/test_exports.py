"""Pages, cuts and files for other tools."""

import html
import re
import shutil

import pytest
from running import EXAMPLE, run
from samples import GAME

import zonetrace


@pytest.mark.parametrize(
    "ending", ["pftrace", "json", "txt", "svg", "folded", "speedscope.json", "profile.json"]
)
def test_convert_writes_what_the_command_does(trace, tmp_path, ending):
    run("convert", EXAMPLE, "--process", 4100, "-o", expected := tmp_path / f"command.{ending}")
    for source in [trace, EXAMPLE]:
        zonetrace.convert(source, written := tmp_path / f"python.{ending}", process=4100)
        assert written.read_bytes() == expected.read_bytes()


def test_convert_refuses_an_unknown_ending_and_its_own_input(tmp_path):
    trace = zonetrace.load(path := shutil.copy(EXAMPLE, tmp_path))
    with pytest.raises(zonetrace.ArgumentError, match="names no format"):
        trace.convert(tmp_path / "out.xyz")
    with pytest.raises(zonetrace.ArgumentError, match="overwrite the input"):
        trace.convert(path, to="+1ms")


def test_convert_refuses_a_keyword_of_the_other_kind_of_format(trace, tmp_path):
    with pytest.raises(zonetrace.ArgumentError, match="hold a profile"):
        trace.convert(tmp_path / "out.pftrace", by_thread=True)
    with pytest.raises(zonetrace.ArgumentError, match="hold a trace"):
        trace.convert(tmp_path / "out.svg", whole_slices=True)
    assert not list(tmp_path.iterdir())


def test_a_cut_is_a_smaller_trace(trace):
    part = trace.cut(to="+10ms")
    assert len(part.events()) < len(trace.events())
    assert part.slices(name="mix")["ts"].tolist() == [5120004052000]


def test_a_page_is_the_commands_and_reads_back(trace, tmp_path):
    run("view", EXAMPLE, "-o", expected := tmp_path / "command.html")
    trace.view().save(written := tmp_path / "python.html")
    assert written.read_bytes() == expected.read_bytes()
    assert zonetrace.load(written).sched().to_dict() == trace.sched().to_dict()
    with pytest.raises(zonetrace.Error, match="the limit is 10;"):
        trace.view(max_events=10)


def test_a_notebook_gets_the_whole_page_in_a_frame():
    for page in [zonetrace.view(GAME, title='"><b>'), zonetrace.diff(GAME, GAME).view('"><b>')]:
        [framed] = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', page._repr_html_()).groups()
        assert html.unescape(framed) == page.html
        assert "<title>" in page.html and '"><b>' not in page.html


WRITERS = {
    "page": lambda source, path: zonetrace.view(source).save(path),
    "page of a cut": lambda source, path: zonetrace.load(source).cut(to="+9ms").view().save(path),
    "conversion": lambda source, path: zonetrace.convert(source, path, "chrome"),
    "rows": lambda source, path: zonetrace.load(source).slices()[:3][["ts"]].save(path, "csv"),
    "query": lambda source, path: zonetrace.load(source).query("select 1").save(path, "csv"),
    "summary": lambda source, path: zonetrace.load(source).summary().cpus.save(path, "csv"),
    "hotspots": lambda source, path: zonetrace.hotspots(source).save(path, "csv"),
    "diff": lambda source, path: zonetrace.diff(EXAMPLE, [source]).view().save(path),
}


@pytest.mark.filterwarnings("ignore::zonetrace.TraceWarning")
@pytest.mark.parametrize("writer", WRITERS)
def test_no_writer_replaces_its_input_or_a_read_only_file(writer, tmp_path):
    path = shutil.copyfile(EXAMPLE, tmp_path / "in.txt")
    (tmp_path / "link").symlink_to(path)
    with path.open("rb") as opened:
        for source in [path, tmp_path / "link", opened]:
            with pytest.raises(zonetrace.ArgumentError, match="overwrite the input"):
                WRITERS[writer](source, path)
    path.chmod(0o444)
    with pytest.raises(zonetrace.Error, match="read-only"):
        WRITERS[writer](EXAMPLE, path)
    assert path.read_bytes() == EXAMPLE.read_bytes()


def test_the_input_is_known_after_a_change_of_directory(tmp_path, monkeypatch):
    path = shutil.copyfile(EXAMPLE, tmp_path / "in.txt")
    monkeypatch.chdir(tmp_path)
    results = [zonetrace.load("in.txt").sched(), zonetrace.batch(".", "select 1")]
    monkeypatch.chdir("/")
    for rows in results:
        with pytest.raises(zonetrace.ArgumentError, match="overwrite the input"):
            rows.save(path, "csv")


def test_an_ending_of_another_format_is_refused(trace, tmp_path):
    with pytest.raises(zonetrace.ArgumentError, match="stands for perfetto"):
        trace.view().save(tmp_path / "out.pftrace")
    with pytest.raises(zonetrace.ArgumentError, match="stands for html"):
        trace.slices().save(tmp_path / "out.html", "csv")
