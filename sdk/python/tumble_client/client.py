"""The connection, and its events."""
import asyncio
import ctypes
import enum
import time
import weakref
from collections.abc import Callable
from typing import Any

from . import abi
from .calls import Call, Found
from .instance import Instance
from .library import decode, encode, lib, sized
from .play import Play
from .queries import Queries
from .signals import Signal
from .values import read_value

POLL_SECONDS = 1 / 60
MAX_UNHEARD = 256


class State(enum.IntEnum):
    CONNECTING = abi.CONNECTING
    JOINING = abi.JOINING
    JOINED = abi.JOINED
    CLOSED = abi.CLOSED


class CloseReason(enum.IntEnum):
    NO_MEMORY = abi.CLOSE_NO_MEMORY
    UNUSABLE = abi.CLOSE_UNUSABLE
    LOST = abi.CLOSE_LOST
    VERSION = abi.CLOSE_VERSION
    FULL = abi.CLOSE_FULL
    SHUTDOWN = abi.CLOSE_SHUTDOWN
    MALFORMED = abi.CLOSE_MALFORMED
    TOO_SLOW = abi.CLOSE_TOO_SLOW
    NO_HELLO = abi.CLOSE_NO_HELLO
    ADDRESS_LIMIT = abi.CLOSE_ADDRESS_LIMIT
    FLOOD = abi.CLOSE_FLOOD
    KICKED = abi.CLOSE_KICKED
    TOKEN = abi.CLOSE_TOKEN
    REPLACED = abi.CLOSE_REPLACED
    TOO_LARGE = abi.CLOSE_TOO_LARGE
    BANNED = abi.CLOSE_BANNED
    REFUSED = abi.CLOSE_REFUSED
    DATA = abi.CLOSE_DATA
    TRANSFERRED = abi.CLOSE_TRANSFERRED


class CloseError(ConnectionError):
    """`reason` is a plain number if it is newer than this package. A transfer has an address, a web one and a token."""

    def __init__(self, text: str, reason: int, destination: tuple[str, str, str] | None = None) -> None:
        super().__init__(text)
        self.reason = CloseReason(reason) if reason in list(CloseReason) else reason
        self.destination = destination


def new_guest_secret() -> str:
    """Keep it: whoever has it is that guest."""
    secret = ctypes.create_string_buffer(33)
    lib.tumble_new_guest_secret(secret, len(secret))
    return secret.value.decode()


class Client(Play, Queries):
    """It begins to connect at once. Nothing happens but in `poll`, which `connect` has asyncio call."""

    def __init__(self, address: str, *, name: str = "Player", token: str | None = None, spectator: bool = False,
                 guest_secret: str | None = None, timeout: float = 0, predict: bool = False,
                 follow: bool = True) -> None:
        self.state_changed: Signal[State] = Signal()
        self.closed: Signal[CloseError] = Signal()
        self.snapshot: Signal[int] = Signal()
        self.added: Signal[Instance] = Signal()
        self.removed: Signal[Instance] = Signal()
        self.parent_changed: Signal[Instance] = Signal()
        self.placed: Signal[Instance] = Signal()
        self.teleported: Signal[Instance] = Signal()
        self.launched: Signal[Instance] = Signal()
        self.merged: Signal[Instance, Instance] = Signal()
        self.property_changed: Signal[Instance, str] = Signal()
        self.attribute_changed: Signal[Instance, str] = Signal()
        self.received: Signal[Instance, list[Any]] = Signal()
        self.mesh_arrived: Signal[str] = Signal()
        self.output: Signal[str, str] = Signal()
        self.error: CloseError | None = None
        self._calls: dict[int, Call] = {}
        self._follows, self._polling = follow, False
        self._pump: asyncio.Task[None] | None = None
        self._failure: Exception | None = None
        self._unheard: list[tuple[Instance, list[Any]]] = []
        options = sized(abi.TumbleOptions, role=abi.SPECTATOR if spectator else abi.PLAYER, name=encode(name),
                        timeout_ms=round(1000 * timeout), token=encode(token.strip()) if token else None,
                        guest_secret=encode(guest_secret) if guest_secret else None)
        self._take(lib.tumble_connect(encode(address), options))
        if predict:
            self.predict()

    def _take(self, handle: int) -> None:
        self._handle, self._destroy = handle, weakref.finalize(self, lib.tumble_destroy, handle)
        self._copy = object()

    @property
    def handle(self) -> int:
        if not self._destroy.alive:
            raise CloseError("the client was closed", CloseReason.LOST)
        return self._handle

    @property
    def state(self) -> State:
        return State(lib.tumble_state(self._handle)) if self._destroy.alive else State.CLOSED

    def close(self) -> None:
        """Leaves, and frees the copy of the world."""
        self._destroy()
        self._fail_calls()
        self.error = self.error or CloseError("the client was closed", CloseReason.LOST)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *failure: object) -> None:
        self.close()

    # ---- Events ----

    def _message(self) -> list[Any]:
        flat = [abi.TumbleValue() for _ in range(lib.tumble_remote_count(self.handle))]
        for i, raw in enumerate(flat):
            lib.tumble_remote_value(self.handle, i, raw)
        rest = iter(flat)
        return [read_value(raw, rest, self._instance) for raw in rest]

    def _dispatch(self, event: abi.TumbleEvent) -> None:
        kind, name, instance = event.kind, decode(event.name), Instance(self, event.instance)
        plain = {abi.EVENT_ADDED: self.added, abi.EVENT_REMOVED: self.removed, abi.EVENT_PARENT: self.parent_changed,
                 abi.EVENT_PLACED: self.placed, abi.EVENT_TELEPORTED: self.teleported,
                 abi.EVENT_LAUNCHED: self.launched}
        said = {abi.EVENT_PRINT: "print", abi.EVENT_WARNING: "warning", abi.EVENT_ERROR: "error"}
        if kind in plain:
            plain[kind].fire(instance)
        elif kind in said:
            self.output.fire(name, said[kind])
        elif kind == abi.EVENT_STATE:
            self.state_changed.fire(self.state)
        elif kind == abi.EVENT_SNAPSHOT:
            self.snapshot.fire(event.tick)
        elif kind == abi.EVENT_PROPERTY:
            self.property_changed.fire(instance, name)
        elif kind == abi.EVENT_ATTRIBUTE:
            self.attribute_changed.fire(instance, name)
        elif kind == abi.EVENT_MERGED:
            self.merged.fire(instance, Instance(self, event.other))
        elif kind == abi.EVENT_MESH:
            self.mesh_arrived.fire(name)
        elif kind == abi.EVENT_REMOTE and self.received:
            self.received.fire(instance, self._message())
        elif kind == abi.EVENT_REMOTE and len(self._unheard) < MAX_UNHEARD:
            self._unheard.append((instance, self._message()))
        elif kind in (abi.EVENT_ANSWER, abi.EVENT_CALL_FAILED) and (call := self._calls.pop(event.other, None)):
            call._end(*((self._message(), None) if kind == abi.EVENT_ANSWER else ([], name)))

    def _fail_calls(self) -> None:
        while self._calls:
            self._calls.popitem()[1]._end([], "the connection was closed")

    def _end_connection(self) -> None:
        self._fail_calls()
        if self._follows and (following := lib.tumble_follow(self.handle)):
            self._destroy()
            self._take(following)
            self.state_changed.fire(self.state)
            return
        to = sized(abi.TumbleDestination)
        sent = lib.tumble_destination(self.handle, to)
        self.error = CloseError(decode(lib.tumble_close_text(self.handle)), lib.tumble_close_reason(self.handle),
                                (decode(to.address), decode(to.web_address), decode(to.token)) if sent else None)
        self.closed.fire(self.error)

    def poll(self) -> None:
        """Sends and receives, and fires the signals. Call it about 60 times a second."""
        if self._polling:
            raise RuntimeError("a handler cannot poll or block")
        event, now = abi.TumbleEvent(), time.monotonic()
        self._polling = True
        try:
            while self.received and self._unheard:
                self.received.fire(*self._unheard.pop(0))
            while self._destroy.alive and lib.tumble_poll(self._handle, now, event):
                self._dispatch(event)
            if not self.error and self.state == State.CLOSED:
                self._end_connection()
        finally:
            self._polling = False

    # ---- Waiting ----

    def _check(self, began: float, timeout: float | None) -> None:
        if self.error:
            raise self.error
        if timeout is not None and time.monotonic() - began > timeout:
            raise TimeoutError(f"it did not happen within {timeout} s")

    def wait_until(self, condition: Callable[[], Found | None], timeout: float | None = None) -> Found:
        """Polls until the condition gives something true, and returns that. If it closes first, that is raised."""
        began = time.monotonic()
        while not (found := condition()):
            self._check(began, timeout)
            lib.tumble_wait(self.handle, round(1000 * POLL_SECONDS))
            self.poll()
        return found

    async def until(self, condition: Callable[[], Found | None], timeout: float | None = None) -> Found:
        """The same for asyncio. What a handler has raised meanwhile is raised here."""
        began = time.monotonic()
        self._pump = self._pump or asyncio.create_task(self._keep_polling())
        while not (found := condition()):
            if failure := self._failure:
                self._failure = None
                raise failure
            self._check(began, timeout)
            await asyncio.sleep(POLL_SECONDS)
        return found

    async def _keep_polling(self) -> None:
        while not self.error:
            try:
                self.poll()
            except Exception as failure:
                self._failure = failure
                asyncio.get_running_loop().call_exception_handler({"message": "a handler failed", "exception": failure})
            await asyncio.sleep(POLL_SECONDS)


async def connect(address: str, *, name: str = "Player", token: str | None = None, spectator: bool = False,
                  guest_secret: str | None = None, timeout: float = 0, predict: bool = False,
                  follow: bool = True) -> Client:
    """Returns once it has joined, and keeps it polled until it closes."""
    client = Client(address, name=name, token=token, spectator=spectator, guest_secret=guest_secret, timeout=timeout,
                    predict=predict, follow=follow)
    try:
        await client.until(lambda: client.state == State.JOINED)
    except BaseException:
        client.close()
        raise
    return client
