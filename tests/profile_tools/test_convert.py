"""The flame graph formats."""

import json
from xml.etree import ElementTree

import pytest
from running import run
from samples import FRAMES, GAME, MS, VERSION_1, saved

SVG = "{http://www.w3.org/2000/svg}"


def convert(data, *flags):
    return run("convert", "-", *flags, stdin=data)[0]


def frames_in(svg):
    """{name: (x, y, width)}, by the first line of each tooltip."""
    return {
        group.find(f"{SVG}title").text.split("\n")[0]: tuple(
            float(group.find(f"{SVG}rect").get(key)) for key in ("x", "y", "width")
        )
        for group in ElementTree.fromstring(svg).iter(f"{SVG}g")
    }


def test_folded_weighs_samples_if_there_are_any_and_else_time():
    assert convert(GAME, "--format", "folded", "--thread", "audio") == "mix 12\nmix;mix 8\n"
    assert (
        convert(GAME, "--format", "folded", "--thread", "audio", "--weight", "calls") == "mix 4\nmix;mix 4\n"
    )
    assert convert(FRAMES, "--format", "folded", "--thread", "11", "--by-thread") == "t11;decode 4000\n"
    sampled = VERSION_1.read_bytes()
    assert convert(sampled, "--format", "folded", "--name", "load") == "load 16\n"
    assert convert(sampled, "--format", "folded", "--name", "load", "--unit", "ns") == "load 20073457\n"


def test_folded_reads_back():
    folded = convert(GAME, "--format", "folded")
    assert convert(folded.encode(), "--format", "folded") == folded


def test_speedscope_has_all_threads_and_then_each():
    document = json.loads(convert(GAME, "--format", "speedscope"))
    assert document["$schema"] == "https://www.speedscope.app/file-format-schema.json"
    assert [profile["name"] for profile in document["profiles"]] == [
        "all threads",
        "main (100)",
        "audio (101)",
    ]
    names = [frame["name"] for frame in document["shared"]["frames"]]
    merged = document["profiles"][0]
    assert (merged["type"], merged["unit"], merged["endValue"]) == ("sampled", "nanoseconds", 120 * MS)
    stacks = [";".join(names[index] for index in sample) for sample in merged["samples"]]
    lines = {f"{stack} {weight // MS}" for stack, weight in zip(stacks, merged["weights"], strict=True)}
    assert lines == set(convert(GAME, "--format", "folded").splitlines())


def test_svg_frames_stand_on_their_callers_as_wide_as_their_share():
    frames = frames_in(convert(b"a;b 30\na;c 45\nd 25\n", "--format", "svg"))
    left, ground, whole = frames["(all)"]
    for name, start, level, share in [("a", 0, 1, 75), ("c", 0, 2, 45), ("b", 45, 2, 30), ("d", 75, 1, 25)]:
        expected = (left + whole * start / 100, ground - 20 * level, whole * share / 100)
        assert frames[name] == pytest.approx(expected, abs=1)


def test_names_stay_text():
    name = '</title><script>alert("&")</script>]]>\uffff\x00'
    data = saved({"t": {name: (1, 5)}})
    svg = convert(data, "--format", "svg", "--title", name[:-1])
    assert not list(ElementTree.fromstring(svg).iter(f"{SVG}script"))
    assert name[:-2] + "?\\x00" in frames_in(svg)
    assert json.loads(convert(data, "--format", "speedscope"))["shared"]["frames"] == [{"name": name}]


def test_the_output_file_gives_the_format_and_is_spared_on_failure(tmp_path):
    output = tmp_path / "game.svg"
    run("convert", "-", "-o", output, stdin=GAME)
    picture = output.read_text()
    assert "physics" in frames_in(picture)
    assert "no zones" in run("convert", "-", "-o", output, "--name", "nothing", stdin=GAME, status=1)[1]
    assert "overwrite the input" in run("convert", output, "-o", output, status=2)[1]
    assert output.read_text() == picture
    assert "--format" in run("convert", "-", stdin=GAME, status=2)[1]


@pytest.mark.parametrize("flags, tiny_ones", [([], 100), (["--unit", "ms"], 1)])
def test_tiny_zones_keep_their_share_of_folded_stacks(flags, tiny_ones):
    data = saved({"main": {"large": (1, 19)} | {f"tiny{number}": (1, 0.01) for number in range(100)}})
    weights = dict(line.split() for line in convert(data, "--format", "folded", *flags).splitlines())
    assert int(weights["large"]) / sum(map(int, weights.values())) == 0.95
    assert len(weights) == 1 + tiny_ones
