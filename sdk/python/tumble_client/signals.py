"""Handlers of a client's events."""
from collections.abc import Callable
from typing import Generic, ParamSpec

Arguments = ParamSpec("Arguments")


class Signal(Generic[Arguments]):
    def __init__(self) -> None:
        self._handlers: list[Callable[Arguments, object]] = []

    def __bool__(self) -> bool:
        return bool(self._handlers)

    def connect(self, handler: Callable[Arguments, object]) -> Callable[Arguments, object]:
        """Returns the handler, so it serves as a decorator too."""
        self._handlers.append(handler)
        return handler

    def disconnect(self, handler: Callable[Arguments, object]) -> None:
        self._handlers.remove(handler)

    def fire(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        for handler in list(self._handlers):
            handler(*arguments, **named)
