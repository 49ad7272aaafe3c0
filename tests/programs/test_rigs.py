"""Characters' limbs, and ragdolls."""
import pytest

from lua_harness import passes

FLOOR = {"class": "Part", "name": "Floor", "size": [400, 2, 400], "position": [0, -1, 0]}
GUARD = """
local c = workspace:add("Character", { position = V(0, 2.5, 0), rigged = true })
local function limb(x, y, options)
    local hit = workspace:raycast(c.position + V(x, y, -10), V(0, 0, 20), options)
    return hit and (hit.limb or hit.instance.name)
end
task.wait(0.5)
"""
TEMPLATE = """
local rig = storage:add("Model", { name = "Snake", shared = true })
local head = rig:add("Part", { name = "Head", size = V(1, 1, 1), collisionGroup = "ghost" })
local body = rig:add("Part", { name = "Body", size = V(1, 1, 1), position = V(50, 0, 0) })
local crest = rig:add("Part", { name = "Crest", size = V(1, 1, 1), position = V(0, 1, 0) })
rig:add("Motor6D", { name = "Neck", part0 = body, part1 = head, c1 = CFrame.new(0, -8, 0) })
rig:add("WeldConstraint", { part0 = crest, part1 = head })
workspace:add("CollisionGroup", { name = "ghost" })
workspace:add("CollisionGroup", { name = "bullets", ignores = { "ghost" } })
c.rigTemplate = rig
"""


def test_casts_name_the_limb_and_pass_between_limbs():
    passes(GUARD + """
        same(limb(0, 1.9), "Head") same(limb(0, 0.3), "Torso") same(limb(0.95, 0.3), "RightArm")
        same(limb(-0.4, -2), "LeftLeg") same(limb(0.9, -1.2), nil)
        same(workspace:spherecast(c.position + V(0, 9, 0), 0.3, V(0, -9, 0)).limb, "Head")
        same(workspace:raycast(c.position + V(0, 0.3, 0), V(5, 0, 0)), nil)
        c.facing = V(0, 0, 1)
        same(limb(0.95, 0.3), "LeftArm")
        same(limb(0, 1.9, { ignore = c }), nil)
        c.rigged = false
        same(limb(0.9, -1.2), "Character")""", 40, [FLOOR])


@pytest.mark.parametrize("top", [{"units": "meters"}, {"dimensions": 2}])
def test_the_default_rig_fills_its_characters_height(top):
    passes("""
        local c = workspace:add("Character", { position = V(0, 3, 0), rigged = true })
        task.wait(1)
        local hit = workspace:raycast(V(0, 9, 0), V(0, -9, 0))
        same(hit.limb, "Head") near(hit.position.y, c.height, c.height / 100)""", 70, [FLOOR], workspace=top)


def test_the_gait_follows_what_it_does_and_a_track_covers_it():
    passes(GUARD + """
        same(c.gait, "idle")
        c:move(V(1, 0, 0))
        task.wait(0.5) same(c.gait, "walk")
        local least, most = 9, -9
        for _ = 1, 36 do
            local ahead = c:getLimbCFrame("LeftLeg").position.x - c.position.x
            least, most = math.min(least, ahead), math.max(most, ahead)
            task.wait()
        end
        near(most, 0.975 * math.sin(math.pi / 4), 0.01) near(least, -most, 0.01)
        local kick = workspace:add("Animation", { length = 9 })
        kick:add("AnimationChannel", { name = "LeftHip", times = { 0 }, rotations = { 90, 0, 0 } })
        c.animator:loadAnimation(kick):play(0)
        near(c:getLimbCFrame("LeftLeg").position.x - c.position.x, 0.975, 1e-3)
        c.jump = true
        task.wait(0.1) same(c.gait, "jump")
        task.wait(0.25) same(c.gait, "fall")""", 130, [FLOOR])


def test_a_template_gives_the_limbs_their_groups_and_the_default_tracks():
    passes(GUARD + TEMPLATE + """
        same(limb(0, 0), "Body") same(limb(0, 8), "Head") same(limb(0, 9), "Crest") same(limb(0, 1.9), nil)
        same(limb(0, 8, { collisionGroup = "bullets" }), nil) same(limb(0, 0, { collisionGroup = "bullets" }), "Body")
        local idle = rig:add("Animation", { name = "idle" })
        idle:add("AnimationChannel", { name = "Neck", times = { 0 }, rotations = { 0, 0, -90 } })
        same(limb(8, 0), "Head") same(limb(9, 0), "Crest")
        same(#c:ragdoll():getChildren(), 3)
        refused("shared = true", function() c.rigTemplate = storage:add("Model") end)""", 40, [FLOOR])


def test_a_hat_on_a_limb_goes_with_it_also_through_a_ragdoll():
    passes(GUARD + """
        local hat = c:add("Part", { size = V(1, 0.2, 1), anchored = false, canCollide = false, massless = true })
        hat:add("Motor6D", { part0 = c, part1 = hat, limb = "Head", c0 = CFrame.new(0, 0.7, 0) })
        local function check() near(hat.position, c:getLimbCFrame("Head") * V(0, 0.7, 0), 1e-3) end
        check()
        c.sit = true
        task.wait(0.5) check() assert(hat.position.y < 4)
        c:ragdoll()
        task.wait(1) check()
        c:getUp()
        task.wait(1) check() near(hat.position.y, 5.075, 0.05)""", 200, [FLOOR])


@pytest.mark.parametrize("top", [{}, {"units": "meters"}, {"dimensions": 2}])
def test_a_ragdoll_keeps_its_velocity_and_mass_comes_to_rest_and_gets_up(top):
    passes("""
        local c = workspace:add("Character", { position = V(0, 3, 0), rigged = true })
        c:move(V(1, 0, 0))
        task.wait(1)
        local velocity, body, mass = c.velocity, c:ragdoll(), 0
        c:move(V())
        same(c:ragdoll(), body) same(c.ragdollBody, body)
        for _, part in ipairs(body:getChildren()) do near(part.velocity, velocity) mass = mass + part.mass end
        near(mass, c.mass, 1e-2)
        task.wait(8)
        local torso = body:find("Torso")
        near(c.position, torso.position, 1e-2) near(torso.velocity, V(), 0.05)
        assert(torso.position.y < c.height / 3)
        near(body:find("Head").position, torso.position, c.height / 3)
        same(workspace:raycast(V(c.position.x - 9, c.height * 0.6, 0), V(18, 0, 0)), nil)
        c:teleport(V(-50, c.height, 0))
        task.wait(1) near(torso.position.x, -50, c.height)
        c:getUp()
        task.wait(0.5)
        assert(body.destroyed) same(c.state, "standing") near(c.position.y, c.height / 2, 0.05)""",
           650, [FLOOR], workspace=top)


@pytest.mark.parametrize("top", [{}, {"units": "meters"}, {"dimensions": 2}])
def test_a_ragdoll_at_rest_falls_over(top):
    passes("""
        local c = workspace:add("Character", { position = V(0, 3, 0) })
        task.wait(1)
        local head = c:ragdoll():find("Head")
        task.wait(2)
        assert(head.position.y < c.height / 2.5, head.position.y)""", 190, [FLOOR], workspace=top)


def test_a_corpse_is_no_upright_capsule():
    passes(GUARD + """
        c.health = 0
        task.wait(0.5)
        same(limb(0, 1), nil) same(limb(0.3, -2), "RightLeg")
        c.rigged = false
        same(limb(0, 0), nil)""", 70, [FLOOR])


def test_a_ragdoll_that_falls_out_of_the_world_dies():
    passes(GUARD + """
        c:ragdoll()
        workspace:find("Floor"):destroy()
        c.died:wait()""", 300, [FLOOR])


def test_a_clone_of_a_ragdoll_stands_and_wears_its_own_hat():
    passes(GUARD + """
        local hat = c:add("Part", { name = "Hat", size = V(1, 0.2, 1), anchored = false, canCollide = false })
        hat:add("Motor6D", { part0 = c, part1 = hat, limb = "Head" })
        c:ragdoll()
        local copy = c:clone()
        copy.position = V(20, 2.5, 0)
        copy.parent = workspace
        task.wait(0.5)
        same(copy.state, "standing") same(copy:find("Ragdoll"), nil)
        near(copy:find("Hat").position, copy:getLimbCFrame("Head").position, 1e-3)""", 70, [FLOOR])
