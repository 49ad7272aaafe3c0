-- A game's load: players swing swords at each other and at guards, cars circle, and a cannon wears a fort down.
local V, GUARDS = Vector3.new, 100

Players.spawned:connect(function(player)
    local sword = storage:find("Sword"):clone()
    sword.parent = player.backpack
    player.character:equip(sword)
    player:setAttribute("blows", 0)
end)

local function swing(player, character)
    character.animator:loadAnimation(storage:find("Animations/Slash")):play(0.05)
    local options = { hitCharacters = true, ignore = character, asSeenBy = player }
    for _, found in ipairs(workspace:getPartsInBox(character.cframe * CFrame.new(0, 0, -2.5), V(3, 4, 5), options)) do
        if found:isA("Character") then
            found:takeDamage(10)
            player:setAttribute("blows", player:getAttribute("blows") + 1)
        end
    end
end

game.stepped:connect(function()
    for _, player in ipairs(Players:getPlayers()) do
        if player.character and math.random(120) == 1 then swing(player, player.character) end
    end
end)

for number = 1, GUARDS do
    task.spawn(function()
        local post = V(4 * (number % 25) - 50, 3, 30 + 4 * (number // 25))
        local guard = workspace:add("Character", { position = post, rigged = true })
        while true do
            guard.health = guard.maxHealth
            guard:walkTo(V(math.random(-90, 90), 0, math.random(-90, 90)))
            task.wait(3 + 4 * math.random())
        end
    end)
end

local function build_fort()
    local fort, below = workspace:add("Model", { name = "Fort" }), {}
    for y = 0, 9 do
        local left
        for x = 0, 39 do
            local place = V(2 * x - 40, y + 0.5, -70)
            local brick = fort:add("Part", { size = V(2, 1, 2), position = place, anchored = false })
            for _, other in ipairs({ below[x] or workspace:find("Floor"), left }) do
                fort:add("WeldConstraint", { part0 = brick, part1 = other, breakForce = 100000 })
            end
            below[x], left = brick, brick
        end
    end
    return fort
end

while true do
    local fort = build_fort()
    for _ = 1, 6 do
        task.wait(3)
        workspace:add("Explosion", { position = V(math.random(-36, 36), 3, -67), blastRadius = 10, breakRadius = 4 })
    end
    fort:destroy()
end
