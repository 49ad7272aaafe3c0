"""A call of a RemoteFunction, and the base through which instances reach their client."""
import abc
from collections.abc import Callable, Generator
from typing import Any, TypeVar

Found = TypeVar("Found")


class CallError(Exception):
    """The script refused or failed, or no answer came."""


class Connection(abc.ABC):
    _calls: dict[int, "Call"]
    _copy: object  # stands for one copy of a world, and is new after a transfer

    @property
    @abc.abstractmethod
    def handle(self) -> int:
        """The TumbleClient."""

    @abc.abstractmethod
    def wait_until(self, condition: Callable[[], Found | None], timeout: float | None = None) -> Found:
        ...

    @abc.abstractmethod
    async def until(self, condition: Callable[[], Found | None], timeout: float | None = None) -> Found:
        ...


class Call:
    """Await it, or block on `result`. Either gives what the handler returned: None, one value, or a tuple of them."""

    def __init__(self, connection: Connection, number: int) -> None:
        self._connection = connection
        self._values: list[Any] = []
        self._failure: str | None = None
        self.done = False
        connection._calls[number] = self

    def _end(self, values: list[Any], failure: str | None) -> None:
        self._values, self._failure, self.done = values, failure, True

    def result(self) -> Any:
        self._connection.wait_until(lambda: self.done)
        if self._failure is not None:
            raise CallError(self._failure)
        return tuple(self._values) if len(self._values) > 1 else self._values[0] if self._values else None

    def __await__(self) -> Generator[Any, None, Any]:
        yield from self._connection.until(lambda: self.done).__await__()
        return self.result()
