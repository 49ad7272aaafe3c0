-- The blow lands at the animation's marker, on everyone in a box ahead of the holder.
local sword, DAMAGE, REACH = script.parent, 35, 5

sword.activated:connect(function(_, player)
    local character = player.character
    local slash = character.animator:loadAnimation(storage:find("Animations/Slash"))
    if slash.isPlaying then return end
    slash:play(0.05)
    slash.markerReached:wait()
    local ahead = character.cframe * CFrame.new(0, 0, -REACH / 2)
    local options = { hitCharacters = true, ignore = character, asSeenBy = player }
    for _, found in ipairs(workspace:getPartsInBox(ahead, Vector3.new(3, 4, REACH), options)) do
        if found:isA("Character") and found:takeDamage(DAMAGE) then print(player.name .. " cut " .. found.name) end
    end
end)
