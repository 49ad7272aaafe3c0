-- Times drivers round the lake, from the arch over the road and back to it.
local kit, Board, V = require("Kit"), require("Board"), Vector3.new
local LINE, LAKE = V(4, 3.8, 148), workspace:find("Lake").position
local board, news, arch = workspace:find("Best laps"), workspace:find("News"), kit.model("Arch")

for side = -1, 1, 2 do kit.pillar(arch, LINE + V(0, 15, 13 * side), 1.4, kit.white) end
kit.part(arch, "Beam", V(1.6, 3, 28.4), LINE + V(0, 15, 0), kit.yellow):setAttribute("label", "Road race")
for i = 0, 23 do
    kit.part(arch, "Tile", V(2, 0.1, 2), LINE + V(i // 12 * 2 - 1, 0.02, i % 12 * 2 - 11), kit.trim,
        (i + i // 12) % 2 == 0 and kit.white or kit.steel)
end

-- 0 to 3, in the order that they are driven in. The first begins at the arch.
local function quarter_of(position)
    return math.floor(math.atan(position.x - LAKE.x, position.z - LAKE.z) / (math.pi / 2)) % 4
end

local function finish(player, seconds)
    local text = ("%s drove a lap in %.2f s"):format(player.name, seconds)
    news:broadcast(Board.record(board, player, seconds) and text .. ", and is among the best" or text)
    print(text)
end

task.spawn(Board.keep_up, board)

-- A Player's attributes: the `quarter` that they drive in, and when their lap began. Turning back ends the lap.
game.stepped:connect(function()
    for _, player in ipairs(Players:getPlayers()) do
        local character, before, began = player.character, player:getAttribute("quarter"), player:getAttribute("lap")
        local quarter = character and character.seatPart and quarter_of(character.position) or nil
        if quarter ~= before then
            local onward = before and quarter == (before + 1) % 4
            if onward and quarter == 0 and began then
                task.spawn(finish, player, math.floor((game.time - began) * 100) / 100)
            end
            began = onward and (quarter == 0 and game.time or began) or nil
            player:setAttribute("quarter", quarter)
            player:setAttribute("lap", began)
        end
        if character then character:setAttribute("lap", began and math.floor(game.time - began)) end
    end
end)
