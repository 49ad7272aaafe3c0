-- Does anything at all to characters, what they carry and the water around them. Nothing may go out of bounds.
local V, random = Vector3.new, math.random
local things = {}
local function place() return V(random() * 30 - 15, random() * 12, random() * 30 - 15) end
local function coin() return random(2) == 1 end
local function any(class)
    for _ = 1, 30 do
        local thing = things[random(math.max(#things, 1))]
        if thing and not thing.destroyed and thing:isA(class) then return thing end
    end
end
local function add(class, properties) things[#things + 1] = workspace:add(class, properties) end
local function either() return any(coin() and "Part" or "Character") end
local shapes = { "box", "sphere", "cylinder", "capsule", "cone", "wedge" }
local joints = { "WeldConstraint", "WeldConstraint", "RopeConstraint", "RodConstraint", "SpringConstraint" }

local deeds = {
    function() add("Character", { position = place(), collideWithCharacters = coin(), mass = random(0, 3) * 10 }) end,
    function()
        add(random(6) == 1 and "Seat" or "Part", { position = place(),
            size = V(random(5), random(3), random(5)) * random(),
            shape = shapes[random(#shapes)], anchored = random(8) == 1, density = 10 ^ (random() * 3 - 2),
            water = random(15) == 1, velocity = place() * 3 })
    end,
    function() add(joints[random(#joints)], { part0 = any("Character"), part1 = either() }) end,
    function() add("WeldConstraint", { part0 = any("Part"), part1 = any("Part"), breakForce = random(0, 5000) }) end,
    function() add("Explosion", { position = place(), breakRadius = random(0, 4), blockedByWalls = coin() }) end,
    function() local thing = any("Instance") if thing then thing:destroy() end end,
    function() local thing = either() if thing then thing.parent = random(3) == 1 and storage or workspace end end,
    function() local thing = either() if thing then thing:teleport(place()) end end,
    function() local part = any("Part") if part then part.anchored = random(4) == 1 end end,
    function() local who = any("Character") if who then who.height, who.mass = 2 + random(6), random(0, 50) end end,
    function() local who = any("Character") if who then who:walkTo(place()) end end,
    function() local who, what = any("Character"), any("Part") if who and what then who:follow(what) end end,
    function() local who, seat = any("Character"), any("Seat") if who and seat then seat:sit(who) end end,
    function() local who = any("Character") if who then who.jump = true end end,
    function() local who = any("Character") if who then things[#things + 1] = who:clone() end end,
    function()
        local part = any("Part")
        for _, contact in ipairs(part and part:getContacts() or {}) do
            assert(contact.other.className ~= "CharacterProxy")
        end
        if part then part.impact:once(function(impact) assert(impact.other.className ~= "CharacterProxy") end) end
        assert(not part or part.assemblyRoot.className ~= "CharacterProxy")
    end,
}

game.stepped:connect(function()
    deeds[random(coin() and 3 or #deeds)]()
    for _, found in ipairs(workspace:getPartsInRadius(V(), 1e4, { hitCharacters = true })) do
        assert(found.className ~= "CharacterProxy" and found.velocity.magnitude < 30000)
    end
end)
