-- The action "carry" lifts the nearest free crate overhead, and a second press throws it.
local function lift(character)
    for _, part in ipairs(workspace:getPartsInRadius(character.position, 4)) do
        if part.name == "Crate" and part.assemblyRoot == part then
            part.cframe = character.cframe * CFrame.new(0, 3.6, 0)
            return character:add("WeldConstraint", { name = "Grip", part0 = character, part1 = part })
        end
    end
end

local function throw(character, grip)
    local crate = grip.part1
    grip:destroy()
    if crate then crate.velocity = character.velocity + character.facing * 40 + Vector3.new(0, 30, 0) end
end

Players.playerAdded:connect(function(player)
    player.actionBegan:connect(function(action)
        local character = player.character
        if action ~= "carry" or not character then return end
        local grip = character:find("Grip")
        if grip then throw(character, grip) else lift(character) end
    end)
end)
