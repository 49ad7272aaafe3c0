-- A mine that hurts and throws whoever steps on it, and tears the sign off its post.
local mine = workspace:find("Mine")

mine.touched:once(function()
    local blast = workspace:add("Explosion", {
        position = mine.position, blastRadius = 12, breakRadius = 6, damage = 60, blockedByWalls = true,
    })
    blast.hit:connect(function(thing)
        if thing:isA("Character") then print(thing.name .. " found the mine") end
    end)
    mine:destroy()
end)
