-- The blow lands on every foe in a box ahead of the holder, where the holder saw them.
local combat = require("combat")
local DAMAGE, REACH = 35, 6

script.parent.activated:connect(function(_, player)
    local character = player.character
    if not combat.swing(character) then return end
    local ahead = character.cframe * CFrame.new(0, 0, -REACH / 2)
    local options = { hitCharacters = true, asSeenBy = player }
    for _, found in ipairs(workspace:getPartsInBox(ahead, Vector3.new(5, 5, REACH), options)) do
        combat.hurt(found, player.team.name, DAMAGE, player)
    end
end)
