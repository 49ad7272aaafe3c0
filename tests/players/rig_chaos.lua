-- Does things to rigs, tools, motors and tracks in a random order. Refusals are fine; faults are not.
local V, random = Vector3.new, math.random
local function pick(list) return list[random(math.max(#list, 1))] end

local function any(className)
    local found = {}
    for _, top in ipairs({ workspace, storage }) do
        for _, each in ipairs(top:getDescendants()) do
            local spared = each.name == "Floor" or each:isA("LuaSource")
            if each:isA(className) and not spared then table.insert(found, each) end
        end
    end
    return pick(found)
end

local function place() return V(random(-15, 15), random(2, 9), random(-15, 15)) end
local function frame() return CFrame.new(place() / 9) * CFrame.angles(random(), random(), random()) end
local function part(parent, name)
    return parent:add(pick({ "Part", "Part", "Part", "MeshPart", "Seat" }), {
        name = name, size = V(1, 2, 1), position = place(), anchored = random(4) == 1,
    })
end
local JOINTS = { "Root", "Neck", "RightShoulder", "Motor6D" }

local deeds = {
    function() part(pick({ workspace, any("Model") }), pick({ "Handle", "Head", "RightArm" })) end,
    function() part(workspace:add("Tool"), "Handle") end,
    function() workspace:add("Character", { position = place(), rigged = random(2) == 1 }):move(place()) end,
    function() any("Part"):add("Motor6D", { part0 = any("Part"), part1 = any("Part"), c0 = frame() }) end,
    function() any("Part"):add("Motor6D", { part0 = any("Character"), part1 = any("Part"), limb = "Head" }) end,
    function() any("Part"):add("WeldConstraint", { part0 = any("Part"), part1 = any("Part") }) end,
    function() game:tween(any("Motor6D"), { seconds = 0.3 }, { transform = frame() }) end,
    function()
        local animation = workspace:add("Animation", { looped = random(2) == 1 })
        animation:add("AnimationChannel", { name = pick(JOINTS), times = { 0, 1 }, rotations = { 0, 0, 0, 90, 0, 9 } })
        animation:add("AnimationMarker", { time = random() })
    end,
    function() any("Character").animator:loadAnimation(any("Animation")):play(random(), random(), random(-2, 2)) end,
    function() pick({ workspace, any("Part") }):add("Animator"):loadAnimation(any("Animation")):play() end,
    function() any("Character"):equip(any("Tool")) end,
    function() any("Character"):unequip() end,
    function() any("Character"):dropTool() end,
    function() any("Character"):ragdoll() end,
    function() any("Character"):getUp() end,
    function() any("Character").rigTemplate = any("Model") end,
    function() any("Character").health = 0 end,
    function() pick(Players:getPlayers()):respawn() end,
    function() any("Part").anchored = random(3) == 1 end,
    function() any("Instance"):destroy() end,
    function() any("Instance").parent = pick({ workspace, storage, any("Instance") }) end,
    function() any("Instance"):clone().parent = workspace end,
    function() workspace:spherecast(place(), random(), place() * -3, { asSeenBy = Players:getPlayers()[1] }) end,
}

-- The test chooses the seed by where its player joins.
math.randomseed(math.floor(Players.spawned:wait().character.position.x))

local post = workspace:add("Part", { name = "Floor", position = V(0, 90, 0) })
local arm = post:add("Part", { name = "Floor", anchored = false })
local motor = post:add("Motor6D", { name = "Floor", part0 = post, part1 = arm, c1 = CFrame.new(3, 0, 0) })
while true do
    for _ = 1, 2 do pcall(pick(deeds)) end
    motor.transform = CFrame.angles(0, 0, random())
    assert(((post.cframe * motor.transform).position - (arm.cframe * motor.c1).position).magnitude < 1e-3)
    task.wait()
end
