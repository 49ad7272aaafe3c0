"""Characters among loose and moving parts, against mechanics."""
import math
import random

import pytest

from harness import G, ball, floor, joint, loose, near, part, rotate, script, within
from player_harness import Game, do, each_tick, hop, join, later
from rigs import cart, tilt

MASS = 14
WEIGHTLESS = {"workspace": {"gravity": 0}}


def last(game, name, field="position"):
    return game.track(field, name, "parts")[-1]


def depth_in(position, size, center):
    """How far an upright capsule of the default size reaches into an upright box."""
    gaps = [max(abs(p - c) - s / 2 - stem, 0) for p, c, s, stem in zip(position, center, size, (0, 1.5, 0))]
    return 1 - math.hypot(*gaps)


@pytest.mark.parametrize("units, mass", [("studs", "14.0"), ("meters", "70.0")])
def test_it_has_a_persons_mass(units, mass):
    assert Game([later(0.05, "print(c.mass)")], 9, join(), workspace={"units": units}).printed == [mass]


@pytest.mark.parametrize("seed", range(12))
def test_a_blow_from_any_side_keeps_momentum(seed):
    rng = random.Random(seed)
    mass, speed, angle = 10 ** rng.uniform(-1, 3), rng.uniform(10, 400), rng.uniform(0, 7)
    way = [math.cos(angle), 0, math.sin(angle)]
    shot = ball("A", 2, [-9 * way[0], 2.5, -9 * way[2]], mass=mass, velocity=[speed * x for x in way])
    game = Game([shot], 60, join(), **WEIGHTLESS)
    common = [mass * speed / (mass + MASS) * x for x in way]
    assert game.track("velocity")[-1] == pytest.approx(common, abs=0.02 * speed)
    assert last(game, "A", "velocity") == pytest.approx(common, abs=0.02 * speed)


def test_one_that_flies_into_a_still_ball_shares_its_momentum():
    game = Game([ball("A", 2, [9, 2.5, 0], mass=7), later(0.02, "c:setVelocity(Vector3.new(30, 0, 0))")], 60, join(),
                **WEIGHTLESS)
    near("its speed", game.track("velocity")[-1][0], 20, 1)
    near("the ball's", last(game, "A", "velocity")[0], 20, 1)


def test_it_is_told_of_an_impact_and_so_is_the_part():
    listen = later(0.02, """c.impact:connect(function(i) print(i.other.name, i.impulse // 10, i.normal.x // 0.9) end)
        workspace:find("A").impact:connect(function(i) print(i.other.name) end)""")
    game = Game([ball("A", 2, [-9, 2.5, 0], mass=14, velocity=[35, 0, 0]), listen], 40, join(), **WEIGHTLESS)
    assert sorted(game.printed) == ["A\t24.0\t1.0", "P"]


@pytest.mark.parametrize("mass", [1, 50, 2000])
def test_a_falling_block_does_not_pass_through_it(mass):
    game = Game([floor(), loose("A", [4, 2, 4], [0.2, 30, 0], mass=mass)], 180, join())
    for position, block, turn in zip(game.track("position"), game.track("position", "A", "parts"),
                                     game.track("orientation", "A", "parts")):
        if turn[3] > 0.999:
            within("its depth in the block", depth_in(position, [4, 2, 4], block), -math.inf, 0.3)
        within("its height", position[1], 2.49, 9)


def test_a_block_that_lies_on_its_head_falls_asleep_and_drops_when_it_walks_off():
    block = loose("A", [3, 1, 3], [0, 5.6, 0], angularFactor=[0, 0, 0])
    game = Game([floor(), block], 240, join(), do(180, move=[1, 0]))
    assert game.track("sleeping", "A", "parts")[170]
    assert game.track("position")[170] == pytest.approx([0, 2.5, 0], abs=0.02)
    near("its height at rest", game.axis(1, "A", "parts")[170], 5.5, 0.05)
    near("its height in the end", last(game, "A")[1], 0.5, 0.05)


def test_a_heavy_slab_pushes_it_along_smoothly():
    slab = loose("A", [1, 8, 20], [-6, 4.5, 0], velocity=[90, 0, 0], mass=1e6, gravityScale=0)
    game = Game([part("Floor", [900, 2, 90], [0, -1, 0]), slab], 120, join())
    gaps = [p - a for p, a in zip(game.axis(0), game.axis(0, "A", "parts"))][10:]
    assert min(gaps) > 1.4 and max(gaps) < 1.7


@pytest.mark.parametrize("spin", [2, 6, 20])
@pytest.mark.parametrize("motor", [False, True])
def test_a_sweeper_never_passes_through_it(spin, motor):
    arm = [part("Bar", [40, 4, 0.4], [0, 2.5, 0]),
           each_tick("Bar", f"p.cframe = p.cframe * CFrame.angles(0, {spin} * dt, 0)")]
    if motor:
        arm = [part("Post", [1, 1, 1], [0, 2.5, 0]), loose("Bar", [40, 4, 0.4], [0, 2.5, 0], density=20),
               joint("Hinge", "Post", "Bar", motorEnabled=True, angularVelocity=spin, motorMaxTorque=1e10)]
    game = Game([floor(), *arm], 90, join((0, 0, -12)))
    turns = [[0, math.sin(spin * tick / 120), 0, math.cos(spin * tick / 120)] for tick in range(1, 91)]
    for position, turn in zip(game.track("position"), game.track("orientation", "Bar", "parts") if motor else turns):
        x, _, z = rotate([-turn[0], -turn[1], -turn[2], turn[3]], position)
        if abs(x) > 19:
            break
        within("its distance ahead of the bar", -z, 1, 20)
    assert math.dist(game.track("position")[-1], [0, 2.5, -12]) > 5


@pytest.mark.parametrize("speed", [8, 60, 500])
@pytest.mark.parametrize("order", [1, -1])
def test_a_wall_pushes_a_row_of_them_at_any_speed(speed, order):
    wall = [part("Wall", [0.5, 8, 20], [-3, 4, 0]),
            each_tick("Wall", f"p.position = Vector3.new(math.min(p.position.x + {speed} * dt, 30), 4, 0)")]
    row = [join((2.5 * i, 0, 0), f"P{i}") for i in range(6)][::order]
    game = Game([floor(), *wall], 300, *row, starterPlayer={"collideWithCharacters": True})
    for i in range(6):
        near(f"P{i}'s place", game.axis(0, f"P{i}")[-1], 31.25 + 2 * i, 0.3)


@pytest.mark.parametrize("size, start, step",
                         [([30, 4, 30], [0, 9, 0], "0, -0.1, 0"), ([6, 12, 30], [-6, 6, 0], "0.1, 0, 0"),
                          ([6, 12, 30], [-60, 6, 0], "8, 0, 0"), ([300, 90, 300], [0, 52, 0], "0, -1, 0")])
def test_one_that_is_crushed_is_never_left_inside_a_part(size, start, step):
    press = [part("Press", size, start),
             each_tick("Press", f"if p.position.x < 0 or p.position.y > {size[1] / 2} then "
                                f"p.position = p.position + Vector3.new({step}) end "
                                "print(p.position.x, p.position.y, 0)")]
    game = Game([floor(), part("Wall", [1, 20, 99], [3.6, 10, 0]), *press], 150, join())
    for position, line in zip(game.track("position"), game.printed):
        center = [float(x) for x in line.split()]
        within("its depth in the press", depth_in(position, size, center), -math.inf, 0.11)
        assert position[1] > 2.49 and (position[0] < 2.2 or position[1] > 20 or abs(position[2]) > 49)


def test_it_presses_a_sprung_plate_by_its_weight_which_then_sleeps():
    plate = [part("Base", [1, 1, 1], [0, -9, 0]), loose("Plate", [6, 0.5, 6], [0, 0, 0], mass=2),
             joint("Prismatic", "Base", "Plate"),
             joint("Spring", "Base", "Plate", restLength=9, stiffness=4000, damping=300)]
    for mass in 0, MASS:
        game = Game(plate, 300, join((1, 0.25, 0)), starterPlayer={"mass": mass})
        near("the plate's height", last(game, "Plate")[1], -(2 + mass) * G / 4000, 0.02)
        assert last(game, "Plate", "sleeping") and game.states()[-1] == "standing"


def test_an_anchored_plate_reads_its_weight():
    read = later(0.1, "for _, contact in ipairs(workspace:find('Floor'):getContacts()) do "
                      "print(contact.other.name, contact.force.y // 1) end")
    assert Game([floor(), read], 12, join()).printed == [f"P\t{-MASS * G // 1}"]


def test_the_heavier_of_two_takes_a_seesaw_down():
    seesaw = [part("Pivot", [1, 3, 1], [0, 1.5, 0]), loose("Plank", [20, 0.5, 4], [0, 3.25, 0]),
              joint("Hinge", "Pivot", "Plank", pivot0=[0, 1.75, 0], axis=[0, 0, 1]), later(0.02, "c.mass = 30")]
    game = Game([floor(), *seesaw], 240, join((-6, 3.5, 0)), join((8, 3.5, 0), "Q"))
    within("the tilt", tilt({"orientation": last(game, "Plank", "orientation")}), 15, 19)
    assert game.axis(1)[-1] < game.axis(1, "Q")[-1]


def test_its_weight_breaks_a_weak_plank():
    def holds(mass):
        plank = [part("Wall", [1, 4, 4], [-3.5, 0, 0]), loose("Plank", [6, 0.2, 2], [0, 0, 0]),
                 joint("Weld", "Wall", "Plank", breakForce=2000)]
        return last(Game(plank, 60, join((0, 0.1, 0)), starterPlayer={"mass": mass}), "Plank")[1] == 0
    assert holds(5) and not holds(10)  # (2.4 + mass)·g against 2000


@pytest.mark.parametrize("hopping", [False, True])
@pytest.mark.parametrize("welded", [False, True])
def test_a_rider_cannot_drive_a_cart_by_its_cargo(welded, hopping):
    cargo = [loose("Box", [3, 20 if hopping else 4, 3], [2, 12 if hopping else 4, 0], mass=40, friction=2)]
    cargo += [joint("Weld", "Car", "Box") if welded else joint("Rigid", "Car", "Box")]
    game = Game([floor(), *cart(), *cargo], 300, join((-3, 2, 0)), do(20, move=[1, 0], jump=hopping))
    near("how far the cart went", last(game, "Car")[0], 0, 2)


def test_what_it_pushes_from_a_raft_pushes_the_raft_back():
    ice = floor(friction=0, frictionCombine="min")
    things = [loose("Raft", [6, 1, 6], [0, 0.5, 0], mass=86), loose("Block", [2, 6, 6], [4.2, 3, 0], mass=50)]
    game = Game([ice, *things], 30, join((0, 1, 0)), do(5, move=[1, 0]), do(22, move=[0, 0]))
    momentum = 50 * last(game, "Block", "velocity")[0]
    assert momentum > 100 and 100 * last(game, "Raft", "velocity")[0] == pytest.approx(-momentum, rel=0.05)


def test_walking_over_loose_planks_and_crates_is_as_fast_as_over_a_floor():
    planks = [loose(f"A{i}", [2.9, 0.5 + i % 3 * 0.4, 6], [3 * i, 0.25 + i % 3 * 0.2, 0]) for i in range(2, 12)]
    game = Game([floor(), *planks], 150, join(), do(1, move=[1, 0]))
    near("the distance", game.axis(0)[-1], 2.5 * 16 - 0.54, 0.5)
    assert game.states() == ["running"]


def test_it_mounts_a_ladder_from_the_top_and_goes_down_it():
    tower = [part("Tower", [10, 30, 10], [0, 15, 0]), part("Ladder", [0.5, 30, 3], [5.25, 15, 0], climbable=True)]
    game = Game([floor(), *tower], 260, join((0, 30, 0)), do(5, move=[1, 0]))
    assert game.states() == ["standing", "running", "climbing", "standing", "running"]
    near("its speed down", game.speed(1, 100), -10, 0.01)
    jumper = Game([floor(), *tower], 90, join((0, 30, 0)), do(5, move=[1, 0]), *hop(20))
    assert "climbing" not in jumper.states()


@pytest.mark.parametrize("order", ["c.sit = false", "c.jump = true"])
def test_standing_up_under_a_roof_puts_it_clear_of_all_parts(order):
    seat = {**part("Seat", [2, 1, 2], [0, 0.5, 0]), "class": "Seat"}
    orders = later(0.05, f"workspace:find('Seat'):sit(c) task.wait(0.5) {order}")
    game = Game([floor(), seat, part("Roof", [6, 1, 6], [0, 4.5, 0]), orders], 200, join((20, 0, 0)))
    assert game.states()[-1] == "standing" and game.states().count("seated") == 1
    assert depth_in(game.track("position")[-1], [6, 1, 6], [0, 4.5, 0]) < 0.02


def test_overlaps_find_it_when_asked_and_refuse_what_they_cannot_honour():
    ask = script("""task.wait(0.1) local V, w = Vector3.new, workspace
        local function names(found)
            for i, each in ipairs(found) do found[i] = each.name end
            return table.concat(found, " ")
        end
        local function refusal(...) return select(2, pcall(...)):match("%a+ is for %a+") end
        print(names(w:getPartsInRadius(V(1, 2.5, 0), 2.6, { hitCharacters = true, ignore = w:find("Floor") })))
        print(names(w:getPartsInBox(V(0, 4, 0), V(1, 1, 1), { hitCharacters = true })),
            #w:getPartsInBox(V(0, 4, 0), V(1, 1, 1)))
        print(refusal(w.getPartsInRadius, w, V(), 1, { sizeGradient = V(1, 0, 0) }))
        print(refusal(w.raycast, w, V(), V(1, 0, 0), { maxParts = 2 }))""")
    game = Game([floor(), part("A", [1, 1, 1], [4, 2, 0]), ask], 9, join())
    assert game.printed == ["P A", "P\t0", "sizeGradient is for casts", "maxParts is for overlaps"]


def test_a_blow_to_one_that_sits_goes_to_the_seat():
    seat = {**loose("Seat", [8, 1, 8], [0, 0.5, 0], mass=76, angularFactor=[0, 0, 0]), "class": "Seat"}
    shot = ball("A", 1, [-30, 3.5, 0], mass=10, velocity=[60, 0, 0], gravityScale=0)
    game = Game([floor(friction=0, frictionCombine="min"), seat, shot], 90, join((0, 1, 0)))
    momentum = 90 * last(game, "Seat", "velocity")[0] + 10 * last(game, "A", "velocity")[0]
    assert game.states()[-1] == "seated" and momentum == pytest.approx(600, rel=0.05)
    assert last(game, "A")[0] < last(game, "Seat")[0]


@pytest.mark.parametrize("seed", range(24))
def test_no_fast_block_puts_it_through_the_wall_of_a_room(seed):
    rng = random.Random(seed)
    room = [part("Wall", [0.5 if i == axis else 22 for i in range(3)], [side * 10.25 * (i == axis) for i in range(3)])
            for axis in range(3) for side in (-1, 1)]
    size = [rng.uniform(3, 6), rng.uniform(3, 8), rng.uniform(8, 17)]
    block = loose("A", size, [-6, size[1] / 2 - 10, 0], density=rng.uniform(1, 20),
                  velocity=[rng.uniform(60, 300), 0, 0])
    game = Game([*room, block], 60, join((rng.uniform(4, 9), -10, rng.uniform(-7, 7))))
    assert max(abs(x) for position in game.track("position") for x in position) < 9.05


def test_a_fast_lift_does_not_carry_it_through_a_thin_wall():
    deck = [part("Deck", [900, 1, 9], [0, -0.5, 0]),
            each_tick("Deck", "p.position = p.position + Vector3.new(3, 0, 0)")]
    assert max(Game([*deck, part("Wall", [0.1, 9, 9], [30, 5, 0])], 60, join()).axis(0)) == pytest.approx(28.95,
                                                                                                          abs=0.02)


def test_a_slab_far_heavier_than_it_strikes_once_and_crushes_it():
    listen = later(0.02, "c.impact:connect(function(impact) print(impact.other.name) end)")
    game = Game([floor(), loose("A", [40, 2, 40], [0, 20, 0]), listen], 120, join())
    assert game.printed == ["A"] and [last(game, "A")[1], game.axis(1)[-1]] == pytest.approx([1, 4.5], abs=0.02)


def test_a_part_that_pushes_it_along_is_one_impact():
    listen = later(0.02, "c.impact:connect(function(impact) print(impact.other.name) end)")
    pusher = ball("A", 5, [-9, 2.6, 0], mass=1e5, velocity=[30, 0, 0], gravityScale=0)
    game = Game([floor(), pusher, listen], 120, join())
    assert game.printed == ["A"] and game.axis(0)[-1] > 50


@pytest.mark.parametrize("seed", range(20))
def test_walking_over_debris_does_not_fire_it_off(seed):
    rng = random.Random(seed)
    debris = [loose(f"A{i}", [size] * 3, [5 + 2.1 * i, size / 2, rng.uniform(-0.8, 0.8)], density=0.5,
                    shape=rng.choice(["box", "sphere", "cylinder"]))
              for i, size in enumerate(rng.uniform(0.3, 1.9) for _ in range(6))]
    game = Game([floor(), *debris], 120, join(), do(10, move=[1, 0]))
    fastest = max(math.hypot(*state["velocity"]) for frame in game.frames for state in frame["parts"].values())
    within("the fastest piece", fastest, 0, 3 * 16)
    within("the distance walked", game.axis(0)[-1], 22, 36)


def test_against_a_blocked_crate_neither_reports_speed():
    game = Game([floor(), loose("A", [3, 4, 3], [5, 2, 0]), part("Wall", [1, 9, 9], [8, 4, 0])], 120, join(),
                do(1, move=[1, 0]))
    assert game.track("velocity")[-1] + last(game, "A", "velocity") == pytest.approx([0] * 6, abs=0.1)
