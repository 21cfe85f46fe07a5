"""A named stretch of a Python program."""

from __future__ import annotations

import functools
import threading
import types
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from . import _core

Function = TypeVar("Function", bound=Callable[..., Any])
Steps = Generator[Any, Any, Any]


class ZoneOwner:
    """What a zone needs of its profiler."""

    def _adopt(self, native: _core.Profiler) -> None:
        self._native = native
        self._enter, self._leave = native.zone_functions()


class Zone:
    """What `zone()` gives: a context manager and a decorator. It can be kept and reused."""

    __slots__ = ("_owner", "_enter", "_leave", "_name", "_why")

    def __init__(self, owner: ZoneOwner, name: str, why: bool) -> None:
        self._owner, self._enter, self._leave = owner, owner._enter, owner._leave
        self._name, self._why = name, why

    def __enter__(self) -> None:
        self._enter(self._name, self._why)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._leave()

    def __call__(self, function: Function) -> Function:
        """Times each call, or each step of a generator. A coroutine gains no time while it waits."""
        import inspect

        if inspect.isasyncgenfunction(function):
            raise TypeError("an async generator cannot be a zone; decorate the coroutine that reads it")
        enter, leave, name, why = self._enter, self._leave, self._name, self._why

        def call(*arguments: Any, **keywords: Any) -> Any:
            enter(name, why)
            try:
                return function(*arguments, **keywords)
            finally:
                leave()

        def generate(*arguments: Any, **keywords: Any) -> Steps:
            return (yield from _each_step_within(self, function(*arguments, **keywords)))

        async def in_zone(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        async def wait(*arguments: Any, **keywords: Any) -> Any:
            if self._owner._native in _tasks.owners:
                return await in_zone(*arguments, **keywords)
            task = _TaskStack(self._owner._native, name)
            return await _each_step_within(task, in_zone(*arguments, **keywords).__await__())

        wrapper: Any = generate if inspect.isgeneratorfunction(function) else call
        if inspect.iscoroutinefunction(function):
            wrapper = wait
        return cast(Function, functools.wraps(function)(wrapper))


class _RunningTasks(threading.local):
    def __init__(self) -> None:
        self.owners: set[_core.Profiler] = set()


_tasks = _RunningTasks()


class _TaskStack:
    """The open zones of one coroutine, so that those of tasks which take turns on a thread do not mix."""

    def __init__(self, owner: _core.Profiler, name: str) -> None:
        self._owner, self._stack = owner, _core.ZoneStack(owner, name)

    def __enter__(self) -> None:
        self._before = self._owner.switch_stack(self._stack)
        _tasks.owners.add(self._owner)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        _tasks.owners.discard(self._owner)
        self._owner.switch_stack(self._before)


@types.coroutine
def _each_step_within(context: Zone | _TaskStack, steps: Steps) -> Steps:
    """As `yield from steps`, with `context` entered only while they run."""
    resume: Callable[[Any], Any] = steps.send
    given: Any = None
    while True:
        try:
            with context:
                step = resume(given)
        except StopIteration as end:
            return end.value
        try:
            resume, given = steps.send, (yield step)
        except BaseException as error:  # GeneratorExit too, which is what closing them throws
            resume, given = steps.throw, error
