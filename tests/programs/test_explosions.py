"""Blasts."""
import pytest

from harness import Run, floor, joint, loose, near, part, script


def npc(name, x, **more):
    return {"class": "Character", "name": name, "position": [x, 2.5, 0], **more}


def blast(properties, then=""):
    return script(f"""task.wait(0.05) local V = Vector3.new
        local blast = workspace:add("Explosion", {{ {properties} }})
        blast.hit:connect(function(thing, distance) print(thing.name, string.format("%.1f", distance)) end) {then}""")


def test_it_gives_each_part_its_pressure_on_its_area_for_one_tick():
    crates = [loose("A", [2, 2, 2], [5, 0, 0]), loose("B", [2, 2, 2], [0, 0, -3], density=4),
              loose("Far", [2, 2, 2], [0, 11.1, 0])]
    run = Run([*crates, blast("blastRadius = 10, blastPressure = 6000")], 30, gravity=0)
    assert run.printed() == ["B\t2.0", "A\t4.0"]
    assert run.last("A")["velocity"] == pytest.approx([6000 * 0.6 * 4 / 60 / 8, 0, 0], abs=0.01)
    assert run.last("B")["velocity"] == pytest.approx([0, 0, -6000 * 0.8 * 4 / 60 / 32], abs=0.01)
    assert run.last("Far")["velocity"] == [0, 0, 0]


def test_it_acts_in_the_next_step_and_then_removes_itself():
    run = Run([loose("A", [2, 2, 2], [5, 0, 0]),
               blast("", "task.wait(0.1) print(blast.destroyed, #workspace:getChildren())")], 30, gravity=0)
    assert run.printed() == ["A\t4.0", "true\t2"] and len({round(v, 3) for v in run.axis("A", 0, "velocity")}) == 2


def test_one_in_storage_waits_and_its_clones_go_off():
    use = script("""local template = storage:add("Explosion") task.wait(0.5)
        for _ = 1, 2 do local copy = template:clone() copy.parent = workspace print(copy.hit:wait().name) end""")
    assert Run([part("A", [1, 1, 1], [0, 0, 0]), use], 60).printed() == ["A", "A"]


def test_a_feather_goes_no_faster_than_the_wind():
    run = Run([loose("A", [0.01, 2, 2], [0.1, 0, 0], density=0.01), blast("blastPressure = 10000")], 9, gravity=0)
    near("its speed", run.last("A")["velocity"][0], 300, 5)


def test_joints_break_only_within_the_break_radius():
    posts = [part("Post", [1, 1, 99], [0, 0, 0]), *(loose(f"A{z}", [1, 1, 1], [1, 0, z]) for z in (2, -2, 9))]
    joints = [joint("Weld", "Post", "A2"), joint("Hinge", "Post", "A-2", pivot0=[1, 0, -2]),
              joint("Weld", "Post", "A9")]
    for radius, broken in [(0, set()), (4, {"Weld_A2", "Hinge_A-2"})]:
        run = Run([*posts, *joints, blast(f"blastRadius = 20, breakRadius = {radius}")], 30)
        assert {line["constraint"] for line in run.lines if line.get("event") == "broke"} == broken
        assert (run.last("A2")["position"][2] > 4) == bool(broken) and run.last("A9")["position"] == [1, 0, 9]


@pytest.mark.parametrize("blocked", [False, True])
def test_it_hurts_and_throws_characters_unless_a_wall_or_a_force_field_is_in_the_way(blocked):
    guarded = npc("Safe", -5, children=[{"class": "ForceField"}])
    walls = [part("Wall", [0.2, 9, 9], [3, 4.5, 0]), part("Fence", [0.2, 3, 9], [-2, 1.5, 0])]
    run = Run([floor(), *walls, npc("Behind", 6), npc("Open", -6), guarded,
               blast(f"position = V(0, 2.5, 0), blastRadius = 10, damage = 80, "
                     f"blockedByWalls = {str(blocked).lower()}")], 60)
    healths = [run.last(name, "characters")["health"] for name in ("Behind", "Open", "Safe")]
    assert healths == pytest.approx([100 if blocked else 60, 60, 100], abs=0.1)
    assert run.last("Open", "characters")["position"][0] < -9
    assert (run.last("Behind", "characters")["position"][0] == 6) == blocked
