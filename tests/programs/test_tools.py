"""Tools and backpacks."""
from harness import script
from lua_harness import PRELUDE, code
from player_harness import Game, do, join

FLOOR = {"class": "Part", "name": "Floor", "size": [400, 2, 400], "position": [0, -1, 0]}


def tool(name, *more, **properties):
    handle = {"class": "Part", "name": "Handle", "size": [0.5, 0.5, 2], "position": properties.pop("at", [0, 0, 0])}
    return {"class": "Tool", "name": name, "children": [handle, *more], **properties}


def play(source, ticks, *inputs, objects=(), pack=(), **starter):
    prefix = "local p = Players.spawned:wait() local c = p.character "
    game = Game([FLOOR, *objects, script(PRELUDE + prefix + source + " print('end')")], ticks, join(), *inputs,
                storage=[{"class": "Folder", "name": "Pack", "children": list(pack)}],
                starterPlayer={"starterPack": "storage/Pack", **starter})
    assert "end" in game.printed
    return [line for line in game.printed if line != "end"]


def test_a_held_tool_is_whole_in_the_hand_and_hinders_nothing():
    blade = {"class": "Part", "name": "Blade", "size": [4, 4, 4], "position": [0, 0, -3], "density": 100}
    wall = {"class": "Part", "size": [20, 20, 1], "position": [0, 10, -20]}
    play("""
        local sword = p.backpack:find("Sword")
        c:equip(sword)
        same(c.tool, sword) same(sword.parent, c)
        near(c.cframe:inverse() * sword:find("Handle").position, V(0.95, 1, -1.55), 1e-3)
        task.wait(3)
        near(c.position.z, -18.5, 0.05)
        near(sword:find("Blade").position, c.position + V(0.95, 1, -4.55), 1e-2)
        sword.grip = CFrame.new(0, 0, 1)
        task.wait()
        near(sword:find("Handle").position, c.position + V(0.95, 1, -2.55), 1e-2)""",
         200, do(2, move=[0, -1]), objects=[wall], pack=[tool("Sword", blade)])


def test_a_tools_script_hears_of_all_and_keeps_its_state_in_the_backpack():
    counter = code("Counter", """local t, uses = script.parent, 0
        t.equipped:connect(function(c) print("equipped", c.name) end)
        t.unequipped:connect(function() print("unequipped") end)
        t.activated:connect(function(aim, player) uses = uses + 1 print(uses, math.floor(aim.x + 0.5), player) end)""")
    presses = [do(tick + up, look=[look, 0, 0], actions={"attack": not up})
               for tick, look in [(10, 1), (40, 1), (70, -1), (100, 1)] for up in (0, 1)]
    printed = play("""
        local a, b = p.backpack:find("A"), p.backpack:find("B")
        c:equip(a) task.wait(0.5)
        c:equip(b) same(a.parent, p.backpack) task.wait(0.5)
        a.parent = c task.wait(0.5) same(b.parent, p.backpack)
        a.enabled = false task.wait(0.5)
        c:unequip() same(c.tool, nil) task.wait()""", 130, *presses, pack=[tool("A", counter), tool("B")])
    assert printed == ["equipped\tP", "1\t1\tP", "unequipped", "equipped\tP", "2\t-1\tP", "unequipped"]


def test_tools_are_picked_up_and_dropped_and_each_spawn_renews_the_backpack():
    lying = [tool("First", at=[0, 0.25, -8]), tool("Second", at=[0, 0.25, -16]),
             tool("Fixed", at=[0, 0.25, -24], canBePickedUp=False)]
    play("""
        task.wait(2.5)
        same(c.tool.name, "First") assert(p.backpack:find("Second")) assert(workspace:find("Fixed"))
        local first = c:dropTool()
        task.wait(1)
        same(first.parent, workspace) near(first:find("Handle").position.y, 0.25, 0.05)
        task.wait(1.5)
        c:teleport(first:find("Handle").position + V(0, 2.8, 0))
        task.wait(0.3) same(c.tool, first)
        first:destroy()
        task.wait() same(c.tool, nil)
        p:respawn()
        task.wait()
        same(#p.backpack:getChildren(), 1) assert(p.backpack:find("Own"))""",
         340, do(2, move=[0, -1]), do(130, move=[0, 0]), objects=lying, pack=[tool("Own")])


def test_a_tool_is_not_dropped_through_a_wall():
    wall = {"class": "Part", "size": [20, 20, 0.1], "position": [0, 10, -1.1]}
    play("""
        c:equip(p.backpack:find("Own"))
        task.wait(0.2)
        assert(c:dropTool():find("Handle").position.z > -1)""", 20, objects=[wall], pack=[tool("Own")])


def test_a_clone_of_a_held_tool_is_a_tool_of_its_own():
    play("""
        c:equip(p.backpack:find("Own"))
        local copy = c.tool:clone()
        copy.parent = workspace
        task.wait(1)
        near(copy:find("Handle").position.y, 0.25, 0.3)""", 70, pack=[tool("Own", canBePickedUp=False)])


def test_one_that_stands_on_a_tool_is_not_thrown_as_it_comes_into_the_hand():
    slab = {"class": "Tool", "name": "Slab", "children": [
        {"class": "Part", "name": "Handle", "size": [3, 1, 3], "position": [9, 0.5, 0], "anchored": False}]}
    play("""
        c:teleport(V(9, 6, 0))
        for _ = 1, 60 do task.wait() assert(c.position.y <= 6) end
        same(c.tool.name, "Slab") near(c.position, V(9, 2.5, 0), 0.05)""", 70, objects=[slab])


def test_parts_that_are_added_to_a_held_tool_go_with_it():
    play("""
        local t = p.backpack:add("Tool")
        c:equip(t) task.wait(0.1)
        local handle = t:add("Part", { name = "Handle", size = V(1, 1, 1) }) task.wait(0.1)
        local gem = t:add("Part", { size = V(1, 1, 1), position = handle.position + V(0, 1, 0) }) task.wait(1)
        near(gem.position, c.position + V(0.95, 2, -1.55), 1e-2)""", 90, do(20, move=[0, -1]))


def test_a_tool_that_is_put_away_in_use_is_deactivated_once():
    printed = play("""
        c:equip(p.backpack:find("Own"))
        c.tool.deactivated:connect(function() print(game.tick) end)
        task.wait(0.5) c:unequip() task.wait(0.1) c:equip(p.backpack:find("Own")) task.wait(0.5)""",
                   80, do(10, actions={"attack": True}), do(50, actions={"attack": False}), pack=[tool("Own")])
    assert printed == ["31"]
