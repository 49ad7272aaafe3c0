-- A thrown bomb goes off when it hits a fort, or else when its fuse has burnt down.
local combat = require("combat")
local bomb, FUSE_SECONDS, DAMAGE, RADIUS = script.parent, 1.5, 90, 14

local function explode()
    if bomb.destroyed then return end
    local side, thrower = bomb:getAttribute("side"), bomb:getAttribute("thrower")
    workspace:add("Explosion", { position = bomb.position, blastRadius = RADIUS, breakRadius = 7 })
    for _, found in ipairs(workspace:getPartsInRadius(bomb.position, RADIUS, { hitCharacters = true })) do
        local nearness = math.max(0, 1 - found.position:distanceTo(bomb.position) / RADIUS)
        combat.hurt(found, side, DAMAGE * nearness, thrower)
    end
    bomb:destroy()
end

bomb.touched:connect(function(other)
    if other.name == "Brick" then explode() end
end)
task.delay(FUSE_SECONDS, explode)
