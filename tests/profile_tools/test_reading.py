"""Saved profiles and folded stacks, as people store and paste them."""

import gzip
import json

import pytest
from running import run
from samples import FRAMES, GAME, VERSION_1, hotspots

FOLDED = "main;parse 30\nmain;parse;read file 50\nmain 20\n"
FOLDED_ROWS = [("main", 20, 100.0), ("main;parse", 30, 80.0), ("main;parse;read file", 50, 50.0)]

WAYS_TO_SAVE = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank rows and indent": lambda text: text.replace("\n", " \n\n  ").encode(),
    "prompt": lambda text: f"me@box:~/game$ cat out | head -n 20\n{text}me@box:~/game$ ".encode(),
    "title": lambda text: f"Nightly profile\n\n{text}".encode(),
    "code fence": lambda text: f"```\n{text}```\n".encode(),
}


def folded_rows(data):
    return hotspots(data, columns="path,samples,total_share")


def test_version_1_opens_whole():
    assert run("convert", VERSION_1, "--format", "profile")[0] == VERSION_1.read_text(encoding="utf-8")
    rows = hotspots(VERSION_1.read_bytes(), columns="path,calls,samples,p99,asleep")
    assert ("main;frame;physics", 10, 28, 9067767, None) in rows
    assert ("main;load", 1, 16, 20073457, 20053347) in rows


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_file_reads_the_same_however_it_was_saved(way):
    assert folded_rows(WAYS_TO_SAVE[way](FOLDED)) == FOLDED_ROWS
    pretty = json.dumps(json.loads(GAME, parse_int=float), indent=2, sort_keys=True) + "\n"
    assert hotspots(WAYS_TO_SAVE[way](pretty)) == hotspots(GAME)


@pytest.mark.parametrize("way", ["crlf", "utf-8 mark", "utf-16", "gzip"])
def test_so_does_a_trace(way, tmp_path):
    (tmp_path / "trace").write_bytes(WAYS_TO_SAVE[way](FRAMES.decode()))
    assert run("hotspots", tmp_path / "trace") == run("hotspots", "-", stdin=FRAMES)


def test_folded_stacks_have_samples_and_no_times():
    assert hotspots(b"[unknown];f\t3\n[unknown];f 4\n", columns="path,samples,calls,total") == [
        ("[unknown]", 0, None, None),
        ("[unknown];f", 7, None, None),
    ]
    assert folded_rows(b"PS Scavenge;copy 5\n")[1] == ("PS Scavenge;copy", 5, 100.0)


@pytest.mark.parametrize(
    "text, warning",
    [
        (FOLDED + "main;draw 1,234\n", "the first is line 4"),
        (FOLDED + "main;draw 10.6\n", "rounded"),
        ("a;b 1 2\na;c 3 4\n", "two numbers"),
    ],
)
def test_doubtful_folded_lines_are_named(text, warning):
    assert warning in run("hotspots", "-", stdin=text.encode())[1]


def damaged(**path):
    return json.dumps({"format": "zonetrace-profile", "version": 1, "threads": [{"paths": [path]}]}).encode()


@pytest.mark.parametrize(
    "data, message",
    [
        (GAME.replace(b'"version": 1', b'"version": 3'), "profile version 3 is newer"),
        (GAME[:-40], "cut short"),
        (GAME[:45], "cut short"),
        (gzip.compress(FOLDED.encode() * 999)[:-9], "standard input: "),
        (damaged(calls=1), '"name" is missing'),
        (damaged(name="a", parent=0), '"parent" names no earlier path'),
        (damaged(name="a", calls=-1), '"calls" is no whole number'),
        (damaged(name="a", calls="1"), '"calls" is no whole number'),
        (damaged(name=5), '"name" has a value of the wrong kind'),
        (damaged(name="a", histogram=[1]), '"histogram" is no list'),
        (damaged(name="a").replace(b'"a"', b"[" * 2000 + b"]" * 2000), "more than 1,024 deep"),
        (b"a;b 0.002\na;c 0.004\n", "smaller unit"),
        (b"f;" * 10_001 + b"g 1\n", "more than 10000 frames"),
        (b"Dear diary,\nnothing happened.\n", "saved profile"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(data, message):
    out, err = run("hotspots", "-", stdin=data, status=1)
    assert not out
    assert message in err


def test_sums_past_64_bits_stop_at_the_largest_number():
    largest = 2**63 - 1
    assert hotspots(f"a;b {largest}\na;b {largest}\n".encode(), columns="samples")[1] == (largest,)
