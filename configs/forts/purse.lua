-- What a player owns. It is in their data, and so lasts from visit to visit.
local purse = {}
Players.sharedAttributes = { "coins", "bombs" }

-- Adds to their coins or bombs, or takes from them. False, with nothing changed, if they have too few.
function purse.add(player, what, amount)
    local total = (player.data[what] or 0) + amount
    if total < 0 then return false end
    player.data[what] = total
    player:setAttribute(what, total)
    return true
end

return purse
