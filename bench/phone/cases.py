"""The runs of the benchmark. A run's name is its seed, and decides all that its case leaves open."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass

from .app import App
from .frame import Frame, Setup
from .game import PACINGS, Game
from .kernel import MS, Body
from .plants import PLANTS, Site, instantly
from .system import Phone
from .video import play_video

RATES = (60, 90, 120)
# The version of Android that each form of trace comes from.
FORMS = {"text11": 11, "text13": 13, "perfetto14": 14}
HEALTHY = (
    "steady",
    "spare_buffer",
    "pauses",
    "half_rate",
    "empty_callbacks",
    "busy_little_cores",
    "video_24",
)
HEALTHY_GAMES = ("game_30", "game_full_rate", "toolkit")
IN_GAMES = ("own_work", "little_core", "throttled", "cpu_contention", "disk", "gpu", "compositor")
REPEATED = ("own_work", "little_core", "timed_sleep", "lock", "binder", "shader_compile", "gpu")
IN_TOOLKITS = ("own_work", "little_core", "low_clock", "gpu")
FROZEN = ("own_work", "lock", "binder", "disk")
BOUNDS = ("cpu", "gpu", "heat")
BETWEEN_FRAMES = ("own_work", "timed_sleep", "lock", "binder", "disk")
# These take what the hardware makes of the frame, or hit a later one, so none is the smaller of a pair.
UNSIZED = ("little_core", "low_clock", "throttled", "buffer_wait", "compositor")
WARM_UP = 8


@dataclass(frozen=True)
class Case:
    # docs/accuracy.md lists the groups.
    group: str
    # The diagnoses to plant, the larger first; or what bounds a game; or the kind of healthy run.
    subjects: tuple[str, ...]
    hz: int
    form: str
    seed: int

    @property
    def name(self) -> str:
        return f"{self.group}-{'+'.join(self.subjects)}-{self.hz}-{self.form}-{self.seed}"


@dataclass
class Run:
    case: Case
    phone: Phone
    app: App | Game
    frames: list[Frame]
    # The forms that were planted.
    planted: list[str]
    # The recording begins here, in the middle of whatever is going on.
    start: int = 0


def all_cases(seed: int) -> Iterator[Case]:
    chance = random.Random(seed)
    everywhere = list(itertools.product(RATES, FORMS))

    def at_each_rate() -> Iterator[tuple[int, str]]:
        return zip(RATES, chance.sample(list(FORMS), len(FORMS)), strict=True)

    for diagnosis in PLANTS:
        others = [other for other in PLANTS if other != diagnosis]
        for hz, form in everywhere:
            yield Case("alone", (diagnosis,), hz, form, seed)
        for hz, form in at_each_rate():
            yield Case("apart", (diagnosis, chance.choice(others)), hz, form, seed)
        for hz, form in at_each_rate() if diagnosis not in ("buffer_wait", "compositor") else ():
            smaller = chance.choice([other for other in others if other not in UNSIZED])
            yield Case("together", (diagnosis, smaller), hz, form, seed)
    groups = {
        "repeated": REPEATED,
        "between": BETWEEN_FRAMES,
        "frozen": FROZEN,
        "game": IN_GAMES,
        "toolkit": IN_TOOLKITS,
        "bound": BOUNDS,
    }
    for group, diagnoses in groups.items():
        for diagnosis in diagnoses:
            for hz, form in at_each_rate():
                yield Case(group, (diagnosis,), hz, form, seed)
    for kind in HEALTHY + HEALTHY_GAMES:
        for hz, form in everywhere:
            yield Case("healthy", (kind,), hz, form, seed)


def simulate(case: Case) -> Run:
    chance, kind = random.Random(case.name), case.subjects[0]
    is_game = case.group in ("game", "toolkit", "bound") or kind in HEALTHY_GAMES
    needs_spare = is_game or kind == "spare_buffer"
    buffers = 3 if needs_spare else chance.choice((2, 3, 3, 3))
    has_video = kind == "video_24" or (not is_game and chance.random() < 0.25)
    setup = Setup(
        hz=case.hz,
        android=FORMS[case.form],
        buffers=buffers,
        compositor_phase=chance.choice((0, 0.06, 0.25) if buffers == 3 else (0, 0.06)),
        discards=not needs_spare and chance.random() < 0.2,
        latches_unsignaled=not has_video and chance.random() < 0.25,
        traces_irqs=chance.random() < 0.5,
        traces_vsync=FORMS[case.form] < 12 or chance.random() < 0.5,
    )
    phone = Phone(setup, case.name, "com.example.racer" if is_game else "com.example.gallery")
    if has_video:
        play_video(phone, 24 if kind == "video_24" else 30)
    app: App | Game
    if "toolkit" in (case.group, kind):
        app = Game(phone, "vsync", 1, rests=True)
    elif is_game:
        at_30 = kind == "game_30" or (case.group == "game" and chance.random() < 0.5)
        app = Game(phone, chance.choice(PACINGS[:2] if at_30 else PACINGS), case.hz // 30 if at_30 else 1)
    else:
        app = App(phone)
    lengths = (WARM_UP + 8, 9, 12, 8) if kind == "pauses" else (WARM_UP + 22, 18)
    if kind in ("spare_buffer", "half_rate"):
        lengths = (sum(lengths),)
    gestures = [[Frame() for _ in range(length)] for length in lengths]
    run = Run(case, phone, app, [frame for gesture in gestures for frame in gesture], [])
    if case.group == "healthy":
        arrange_healthy(run, chance)
    elif case.group == "bound":
        arrange_bound(run, chance)
    else:
        arrange_plants(run, gestures, chance)

    kernel, last = phone.kernel, [frame for frame in run.frames if frame.draws][-1]
    app.play(gestures)
    kernel.run_while(lambda: last.shown is None or not run.frames[-1].began)
    end = kernel.now + 3 * setup.period
    kernel.run_while(lambda: kernel.now < end)
    run.start = run.frames[WARM_UP].began - round(chance.uniform(0.1, 0.9) * setup.period)
    return run


def plant(run: Run, frame: Frame, diagnosis: str, form: str, amount: float) -> None:
    PLANTS[diagnosis][form](Site(run.phone, run.app.layer, frame, amount))
    if form not in run.planted:
        run.planted.append(form)


def arrange_plants(run: Run, gestures: list[list[Frame]], chance: random.Random) -> None:
    """Each gesture gets its own plant. The pause between them empties the queue."""
    case, setup = run.case, run.phone.setup
    frame_time = run.app.layer.interval * setup.period
    turn = chance.randrange(6)
    for number, gesture in enumerate(gestures):
        frame = gesture[chance.randint(-12, -9)]
        diagnosis = case.subjects[number if case.group == "apart" else 0]
        forms = list(PLANTS[diagnosis])
        if case.group in ("between", "frozen") and diagnosis == "own_work":
            forms.remove("uploads_texture")
        if case.group == "repeated":
            for frame in gesture[-15:-5]:
                amount = chance.uniform(0.6, 1.4) * frame_time
                plant(run, frame, diagnosis, forms[(turn + number) % len(forms)], amount)
            continue
        # A game's queue may be full, and a message has the rest of a refresh before it delays a frame.
        slack = setup.compositor_phase + {"game": 1.5, "between": 0.8}.get(case.group, 0)
        amount = (chance.uniform(0.7, 2.4) + slack) * frame_time
        if case.group == "frozen":
            amount = chance.uniform(150 * MS, 800 * MS)
        plant(run, frame, diagnosis, forms[(turn + number) % len(forms)], amount)
        if case.group == "together":
            smaller = case.subjects[1]
            share = 0.15 * frame_time if diagnosis in UNSIZED else chance.uniform(0.2, 0.35) * amount
            plant(run, frame, smaller, chance.choice(list(PLANTS[smaller])), share)
        if case.group == "between" or (case.group == "frozen" and number):
            frame.before, frame.in_main = frame.in_main, []


def arrange_bound(run: Run, chance: random.Random) -> None:
    """No frame of this game is in time, so there is no typical one that went well."""
    (bound,), period = run.case.subjects, run.phone.setup.period
    amount = chance.uniform(1.1, 1.7) * period
    if bound == "heat":
        governor, steps = run.phone.governor, run.phone.kernel.big.steps
        run.frames[WARM_UP + 2].at_start.append(instantly(lambda: governor.limit(steps[0])))
        amount = 0.2 * period
    for frame in run.frames:
        plant(
            run,
            frame,
            *(("gpu", "gpu_is_slow") if bound == "gpu" else ("own_work", "computes_unmarked")),
            amount,
        )


def arrange_healthy(run: Run, chance: random.Random) -> None:
    kind, frames, phone = run.case.subjects[0], run.frames, run.phone
    if kind == "spare_buffer":
        # A drop before the recording leaves a buffer in the queue, which hides the later slow frames.
        for number in 2, 18, 28, 38:
            late_by = chance.uniform(0.65, 0.8) + phone.setup.compositor_phase
            plant(run, frames[number], "own_work", "inflates", late_by * phone.setup.period)
    elif kind == "half_rate":
        for number, frame in enumerate(frames):
            frame.draws = number % (run.case.hz // 30) == 0
    elif kind == "empty_callbacks":
        for frame in frames[WARM_UP + 2 :]:
            frame.draws = chance.random() < 0.7
    elif kind == "busy_little_cores":

        def index_photos() -> Body:
            while True:
                yield from phone.kernel.work("indexPhoto", 12 * MS)
                yield from phone.kernel.sleep(2 * MS)

        phone.kernel.spawn(phone.pid, "Indexer", 130, phone.kernel.little.cpus, index_photos())
