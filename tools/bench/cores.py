"""Fits a model of a tick's time, checks it on one and two threads, and says what more cores would hold.

    tick(players, cores) = simulation + receiving + (encoding + sending) * (1 - parallel + parallel / cores)

Simulation and encoding are each a line through two runs without sockets. Receiving and sending are in proportion to the
players, from one run with bots. `parallel` is from one run on two threads. The runs that check it are others.
"""
import re
import sys
from dataclasses import dataclass

from players import measure, read_arguments

BUILD = sys.argv[1] if len(sys.argv) > 1 else "build"
PARTS, FEW, MANY, RUNS = 1000, 500, 2500, 2
FULL_DETAIL_MS = 0.78 * 1000 / 60  # a longer tick counts as overload


@dataclass
class Line:
    at_few: float
    at_many: float

    def at(self, players: int) -> float:
        return self.at_few + (self.at_many - self.at_few) * (players - FEW) / (MANY - FEW)


@dataclass
class Model:
    simulation: Line
    encoding: Line
    parallel: float
    receiving: float  # ms for each player, as is the next
    sending: float

    def tick_ms(self, players: int, cores: int, sockets: bool = True) -> float:
        shared = self.encoding.at(players) + sockets * self.sending * players
        serial = self.simulation.at(players) + sockets * self.receiving * players
        return serial + shared * (1 - self.parallel + self.parallel / cores)


def offline(players: int, threads: int) -> list[float]:
    """The milliseconds of simulation and of encoding, each the best of some runs."""
    args = read_arguments(["--build", BUILD, "--offline", "--threads", str(threads)])
    runs = [re.findall(r"([\d.]+) ms", measure(args, f"{players}x{PARTS}")["offline"]) for _ in range(RUNS)]
    return [min(map(float, times)) for times in zip(*runs)]


def live(players: int, threads: int) -> dict[str, float]:
    found = measure(read_arguments(["--build", BUILD, "--threads", str(threads)]), f"{players}x{PARTS}")
    shares = {phase: float(found[phase].rstrip("%")) / 100 for phase in ("receive", "send")}
    return {"tick": float(found["p50"]), **{phase: share * float(found["p50"]) for phase, share in shares.items()}}


def fit() -> Model:
    few, many, sockets = offline(FEW, 1), offline(MANY, 1), live(FEW, 1)
    parallel = min(1, 2 * (1 - offline(MANY, 2)[1] / many[1]))
    simulation, encoding = map(Line, few, many)
    return Model(simulation, encoding, parallel, sockets["receive"] / FEW, sockets["send"] / FEW)


def main() -> None:
    model = fit()
    print(model)
    for threads in 1, 2:
        print(f"1,500 players without sockets, {threads} threads: {model.tick_ms(1500, threads, False):.1f} ms "
              f"by the model, {sum(offline(1500, threads)):.1f} measured")
        print(f"700 players with bots, {threads} threads: {model.tick_ms(700, threads):.1f} ms by the model, "
              f"{live(700, threads)['tick']:.1f} measured")
    for cores in 1, 2, 8, 32:
        held = max(players for players in range(0, 10000, 50) if model.tick_ms(players, cores) <= FULL_DETAIL_MS)
        print(f"{cores} cores hold {held} players at full detail")


if __name__ == "__main__":
    main()
