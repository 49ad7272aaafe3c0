-- Best times. Each board has a DataStore of its name, and shows the top of that as its attributes. A row is called
-- NAME#USERID, since two players may share a name.
local PLACES, REFRESH_SECONDS = 8, 30
local Board = {}

local function show(board)
    local rows = {}
    for _, entry in ipairs(DataStore.new(board.name):top(PLACES, { ascending = true })) do
        rows[entry.value.name .. "#" .. entry.key] = entry.value.score
    end
    for row in pairs(board:getAttributes()) do board:setAttribute(row, rows[row]) end
    for row, seconds in pairs(rows) do board:setAttribute(row, seconds) end
end

-- Other servers of the same database set times too.
function Board.keep_up(board)
    while true do
        show(board)
        task.wait(REFRESH_SECONDS)
    end
end

function Board.best(board, player) return player.data[board.name] end

-- Waits for the database, and returns whether this time gets in.
function Board.record(board, player, seconds)
    if seconds >= (Board.best(board, player) or math.huge) then return false end
    local name, id = player.name, player.userId
    player.data[board.name] = seconds
    DataStore.new(board.name):set(id, { score = seconds, name = name })
    show(board)
    return board:getAttribute(name .. "#" .. id) == seconds
end

return Board
