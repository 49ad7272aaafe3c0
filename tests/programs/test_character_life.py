"""Life, states, seats, queries and input files."""
import subprocess

import pytest

from harness import ROOT, TUMBLE, floor, loose, near, part, script
from lua_harness import PRELUDE
from player_harness import Game, do, hop, join


def play(source, ticks=120, *inputs, objects=(), **top):
    """The source runs to its end, with player `p` and character `c`."""
    text = f"{PRELUDE} local p = Players.spawned:wait() local c = p.character {source} print('done')"
    game = Game([floor(), *objects, script(text)], ticks, join(), *inputs, **top)
    assert game.printed[-1:] == ["done"]
    return game


def seat(name, position, kind="Seat", **more):
    return {**part(name, [2, 1, 2], position, **more), "class": kind}


def test_damage_regeneration_and_force_fields():
    game = play("""
        c.damaged:connect(print)
        same(c:takeDamage(30), true) same(c.health, 70)
        task.wait(1) near(c.health, 80, 0.2)
        c.healthRegen = 0
        local shield = c:add("ForceField")
        c.health = 50 same(c:takeDamage(30), false) same(c.health, 50)
        c.health = 500 same(c.health, 100)
        c.maxHealth = 40 same(c.health, 40)
        refused("0 or more", c.takeDamage, c, -1) refused("finite", c.takeDamage, c, 0 / 0)
        c.health = 0 same(c.state, "dead")
    """, starterPlayer={"healthRegen": 10})
    assert list(map(float, game.printed[:-1])) == [30]


def test_the_dead_stay_take_no_input_and_respawn_fresh():
    spawn = {**part("Spawn", [6, 1, 6], [50, 10, 0], rotation=[0, 90, 0]), "class": "SpawnLocation"}
    game = play("""
        c.died:connect(function() print("died") end)
        c.walkSpeed = 1 c:takeDamage(100) c:takeDamage(1) c.health = 9 same(c.health, 0)
        local tick = game.tick
        Players.spawned:wait()
        same(game.tick - tick, 300) same(c.destroyed, true)
        c = p.character
        same(c.health, 100) same(c.walkSpeed, 20) near(c.position, V(50, 13, 0)) near(c.facing, V(-1, 0, 0))
        same(Players:getPlayerFromCharacter(c), p) same(Players:getPlayerFromCharacter(workspace), nil)
        c:destroy() same(p.character, nil)
        same(p:respawn(), p.character)
    """, 310, do(5, move=[1, 0], jump=True), objects=[spawn], starterPlayer={"walkSpeed": 20})
    assert game.printed == ["died", "done"] and game.track("position")[299] == [0, 2.5, 0]


def test_falling_out_of_the_world_kills():
    game = Game([], 200, join(), workspace={"fallenPartsDestroyHeight": -50})
    assert game.states() == ["falling", "dead"] and -53 < game.axis(1)[-1] < -50


def test_without_auto_spawn_a_player_waits_for_a_script():
    source = "local p = Players.playerAdded:wait() task.wait(1) print(p.character) p:respawn()"
    game = Game([floor(), script(source)], 90, join(None), starterPlayer={"autoSpawn": False})
    assert game.printed == ["nil"] and "P" in game.frames[-1]["characters"] and "characters" not in game.frames[30]


def test_states_are_told_in_order():
    game = play("""
        c.stateChanged:connect(function(state) print(state) end)
        c.freeFalling:connect(function(active) print(active) end)
        task.wait(1.5) same(c.floorPart, workspace:find("Floor")) same(c.floorMaterial, "plastic")
        c.platformStand = true task.wait(0.4) same(c.state, "platformStanding") same(c.position.x, 0)
    """, 120, *hop(20), do(95, move=[1, 0]))
    assert game.printed == ["standing", "false", "jumping", "falling", "true", "standing", "false", "platformStanding",
                            "done"]


@pytest.mark.parametrize("state", ["standing", "running", "jumping", "falling", "climbing", "swimming", "flying",
                                   "seated", "platformStanding", "dead"])
@pytest.mark.parametrize("enabled", [True, False])
def test_each_state_can_be_turned_off(state, enabled):
    course = [seat("Seat", [8, 0.5, 0]), part("Pool", [8, 9, 9], [24, 4, 0], water=True),
              part("Ladder", [1, 99, 9], [40, 0, 0], climbable=True)]
    game = play(f"""
        c:setStateEnabled("{state}", {str(enabled).lower()}) same(c:getStateEnabled("{state}"), {str(enabled).lower()})
        refused("did you mean", c.changeState, c, "flyng")
        task.wait(5)
        for _, state in ipairs({{"flying", "platformStanding", "dead"}}) do c:changeState(state) task.wait(0.1) end
    """, 330, do(10, move=[1, 0]), *hop(60), objects=course)
    assert (state in game.states()) == enabled


def test_a_character_without_a_player_walks_jumps_and_arrives():
    game = play("""
        local npc = workspace:add("Character", {name = "Guard", position = V(0, 2.5, 10)})
        same(Players:getPlayerFromCharacter(npc), nil)
        npc:moveTo(V(20, 0, 25)) same(npc.arrived:wait(), true)
        task.wait(0.2) near(npc.position, V(20, 2.5, 25), 0.15) near(npc.facing, V(0.8, 0, 0.6), 0.01)
        npc:move(V(0, 0, -9)) task.wait(0.5) near(npc.velocity, V(0, 0, -16)) near(npc.moveDirection, V(0, 0, -1))
        npc.jump = true task.wait(0.1) same(npc.state, "jumping") same(npc.jump, false)
        npc:moveTo(V(99, 0, npc.position.z)) same(npc.arrived:wait(), false)
        same(npc:clone().position, npc.position)
    """, 600, objects=[part("Wall", [1, 30, 400], [30, 0, 0])])
    assert "Guard" in game.frames[-1]["characters"]


def test_a_script_steers_a_player_in_the_world_or_by_their_look():
    play("""
        c:move(V(0, 0, 1)) task.wait(0.5) near(c.velocity, V(0, 0, 16))
        c:move(V(0, 0, -1), true) task.wait(0.5) near(c.velocity, V(16, 0, 0), 0.01)
        c:move(V(1, 0, 0), true) task.wait(0.5) near(c.velocity, V(0, 0, 16), 0.01)
        c:move(Vector3.zero) task.wait(0.5) near(c.velocity, V(-16, 0, 0))
    """, 130, do(1, move=[-1, 0], look=[3, -4, 0]))


def test_actions_begin_hold_and_end():
    game = play("""
        p.actionBegan:connect(function(name) print("+" .. name, p:getAction(name)) end)
        p.actionEnded:connect(function(name) print("-" .. name) end)
        task.wait(1) same(p:getAction("none"), 0) near(p.look, V(0, 0.6, 0.8)) same(p.cameraPosition, V(1, 2, 3))
    """, 90, do(5, actions={"zoom": -0.5}, look=[0, 3, 4], camera=[1, 2, 3]), do(9, actions={"zoom": 0.25}),
                do(12, actions={"zoom": 0}))
    assert game.printed == ["+zoom\t-0.5", "-zoom", "done"]


def test_a_seat_carries_its_sitter_facing_its_way():
    play("""
        local seat = workspace:find("Seat")
        same(c.seated:wait(), true) same(seat.occupant, c) same(c.sit, true) same(c.seatPart, seat)
        near(c.position, V(6, 3.5, 0)) near(c.facing, V(-1, 0, 0))
        game:tween(seat, {seconds = 0.5}, {position = V(6, 20, 9), rotation = V(0, 180, 0)})
        task.wait(0.6) near(c.position, V(6, 23, 9)) near(c.facing, V(0, 0, 1))
        seat:teleport(V(90, 5, 0)) task.wait() near(c.position, V(90, 8, 0)) near(c.velocity, Vector3.zero)
        seat:destroy() same(c.sit, false)
    """, 120, do(1, move=[1, 0]), objects=[seat("Seat", [6, 0.5, 0], rotation=[0, 90, 0])])


def test_who_hops_out_of_a_seat_lands_clear_of_it_and_can_sit_again():
    game = Game([floor(), seat("Seat", [0, 0.5, 0])], 300, join((0, 1, 0)), *hop(30), do(150, move=[0, 1]))
    states = game.track("state")
    assert states[28] == "seated" and states[29] == "jumping" and 150 < states.index("seated", 30) < 160
    assert game.track("position")[140] == pytest.approx([0, 2.5, -2.25], abs=0.01)


def test_on_a_seat_with_no_floor_beside_it_it_stands_up_where_it_is_and_stays_up():
    game = Game([seat("Seat", [0, 0.5, 0])], 200, join((0, 1, 0)), *hop(30))
    assert "seated" not in game.track("state")[29:]
    assert game.track("position")[-1] == pytest.approx([0, 3.5, 0], abs=0.01)


def test_sit_needs_a_free_enabled_seat_and_a_living_character_that_may():
    play("""
        local a, b, off = workspace:find("A"), workspace:find("B"), workspace:find("Off")
        local npc = workspace:add("Character", {position = V(0, 2.5, 40)})
        same(off:sit(c), false) same(a:sit(c), true) same(a:sit(npc), false)
        same(b:sit(c), true) same(a.occupant, nil) same(b.occupant, c)
        task.wait(0.2) same(b.throttle, 1) same(b.steer, -0.5)
        npc:setStateEnabled("seated", false) same(a:sit(npc), false)
        npc:setStateEnabled("seated", true) same(a:sit(npc), true)
        npc.health = 0 same(a.occupant, nil) same(a:sit(npc), false)
        c.sit = false same(b.occupant, nil) same(b.throttle, 0)
        same(b:sit(c), true) c:teleport(V(0, 9, 0)) same(b.occupant, nil)
        same(b:sit(c), true) c:destroy() same(b.occupant, nil)
    """, 60, do(1, throttle=7, steer=-0.5),
         objects=[seat("A", [9, 1, 0]), seat("B", [19, 1, 0], "VehicleSeat"), seat("Off", [0, 0.5, 0], disabled=True)])


def test_casts_hit_characters_and_water_and_overlaps_leave_characters_out():
    play("""
        local from, way = V(-10, 2.5, 0), V(99, 0, 0)
        local hit = workspace:raycast(from, way)
        same(hit.instance, c) near(hit.distance, 9) near(hit.normal, V(-1, 0, 0))
        near(workspace:spherecast(from, 0.5, way).distance, 8.5, 0.01)
        same(workspace:raycast(from, way, {hitCharacters = false}).instance.name, "Sea")
        same(workspace:raycast(from, way, {ignore = c, ignoreWater = true}).instance.name, "Wall")
        same(#workspace:getPartsInRadius(c.position, 1), 0)
        c:teleport(V(5, 2.5, 0)) near(workspace:raycast(from, way, {asSeenBy = p}).distance, 14)
        refused("expected a Player", workspace.raycast, workspace, from, way, {asSeenBy = c})
        task.wait(1) assert(workspace:find("Stone").position.y < 1)
    """, objects=[part("Sea", [4, 9, 9], [20, 4, 0], water=True), part("Wall", [1, 9, 9], [30, 4, 0]),
                  loose("Stone", [1, 1, 1], [20, 12, 3], density=3)])


def test_leaving_takes_the_character_and_frees_the_seat():
    source = 'task.wait(1) print(workspace:find("Seat").occupant, workspace:find("P"))'
    game = Game([floor(), seat("Seat", [0, 0.5, 0]), script(source)], 70, join((0, 1, 0)), do(30, leave=True))
    assert game.printed == ["nil\tnil"] and game.touches("Seat") == ["touched", "touchEnded"]


def test_a_file_can_hold_characters():
    game = Game([floor(), {"class": "Character", "name": "Dummy", "position": [3, 9, 0], "height": 8}], 60)
    near("its centre", game.axis(1, "Dummy")[-1], 4, 0.01)


@pytest.mark.parametrize("line, words", [
    ('{"tick": 2, "player": "P", "mvoe": [1, 0]}', 'did you mean "move"'),
    ('{"tick": 2, "player": "P", "move": [1, 0, 0]}', "move: expected a list of 2"),
    ('{"tick": 2, "player": "Q", "jump": true}', '"Q" has not joined'),
    ('{"tick": 2, "player": "P", "join": true}', "joined already"),
    ('{"tick": 0.5, "player": "P"}', '"tick"'),
    ('{"tick": 2, "player": "P", "actions": {"": 1}}', "a name is"),
    ('[1, 2]', "object"),
    ('{"tick": 2, ', ""),
])
def test_a_bad_input_line_is_refused_by_its_number(tmp_path, line, words):
    keys = tmp_path / "keys.jsonl"
    keys.write_text('{"tick": 1, "player": "P", "join": true}\n\n' + line)
    done = subprocess.run([TUMBLE, "sim", ROOT / "configs/players/ice.json", "--ticks", "1", "--inputs", keys],
                          capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (2, "") and "keys.jsonl:3: " in done.stderr and words in done.stderr
