"""Handlers of a client's events."""
import asyncio
from collections.abc import Callable
from typing import Any, Generic, ParamSpec

Arguments = ParamSpec("Arguments")


class Signal(Generic[Arguments]):
    def __init__(self) -> None:
        self._handlers: list[Callable[Arguments, object]] = []
        self._tasks: set[asyncio.Task[Any]] = set()  # the loop holds them only weakly

    def __bool__(self) -> bool:
        return bool(self._handlers)

    def connect(self, handler: Callable[Arguments, object]) -> Callable[Arguments, object]:
        """Returns the handler, so it serves as a decorator too. An `async` one runs as a task."""
        self._handlers.append(handler)
        return handler

    def disconnect(self, handler: Callable[Arguments, object]) -> None:
        self._handlers.remove(handler)

    def fire(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        for handler in list(self._handlers):
            if asyncio.iscoroutine(result := handler(*arguments, **named)):
                self._tasks.add(task := asyncio.create_task(result))
                task.add_done_callback(self._tasks.discard)
