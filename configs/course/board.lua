-- Each attribute of a board is a player's name with their best time. Returns whether this time gets in.
local PLACES = 8

return function(board, name, seconds)
    local count, slowest = 0, nil
    for other, best in pairs(board:getAttributes()) do
        count = count + 1
        if not slowest or best > board:getAttribute(slowest) then slowest = other end
    end
    local rival = board:getAttribute(name) and name or count >= PLACES and slowest
    if rival and board:getAttribute(rival) <= seconds then return false end
    if rival then board:setAttribute(rival, nil) end
    board:setAttribute(name, seconds)
    return true
end
