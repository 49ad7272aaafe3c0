-- Each attribute of a board is a player's best time. It is called NAME#USERID, since two players may share a name.
local PLACES = 8
local Board = {}

local function row_of(board, player)
    local suffix = "#" .. player.userId
    for row in pairs(board:getAttributes()) do
        if row:sub(-#suffix) == suffix then return row end
    end
end

-- Returns whether this time gets in.
function Board.record(board, player, seconds)
    local count, slowest = 0, nil
    for row, best in pairs(board:getAttributes()) do
        count = count + 1
        if not slowest or best > board:getAttribute(slowest) then slowest = row end
    end
    local rival = row_of(board, player) or count >= PLACES and slowest
    if rival and board:getAttribute(rival) <= seconds then return false end
    if rival then board:setAttribute(rival, nil) end
    board:setAttribute(player.name .. "#" .. player.userId, seconds)
    return true
end

function Board.best(board, player)
    local row = row_of(board, player)
    return row and board:getAttribute(row)
end

return Board
