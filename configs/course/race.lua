-- The rules: pass the checkpoints in order, against the clock. The lake sends a runner back to the last one.
-- Clients learn of it by attributes on characters and on the Leaderboard, and by the remote event News.
local PLACES = 8
local checkpoints = workspace:find("Checkpoints"):getChildren()
local board, news, spawn = workspace:find("Leaderboard"), workspace:find("News"), workspace:find("Spawn")

-- A Player's attributes stay on the server and outlast a reload: `began`, a time, and `stage`.
local function show(player)
    local character, began = player.character, player:getAttribute("began")
    if not character then return end
    character:setAttribute("checkpoint", began and ("%d / %d"):format(player:getAttribute("stage"), #checkpoints))
    character:setAttribute("seconds", began and math.floor(game.time - began))
end

local function set_progress(player, began, stage)
    player:setAttribute("began", began)
    player:setAttribute("stage", stage)
    player.respawnLocation = checkpoints[stage]
    show(player)
end

local function send_back(player)
    local place = player.respawnLocation or spawn
    if player.character then player.character:teleport(place.cframe * CFrame.new(0, place.size.y / 2 + 2.6, 0)) end
end

-- Each attribute of the Leaderboard is a runner's name with their best time. True if this one gets in.
local function record(name, seconds)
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

local function on_touch(part, handler)
    part.touched:connect(function(other)
        local player = Players:getPlayerFromCharacter(other)
        if player then handler(player, player:getAttribute("began"), player:getAttribute("stage")) end
    end)
end

on_touch(workspace:find("Start"), function(player)
    set_progress(player, game.time, 0)
    news:send(player, "Go!")
end)

for number, checkpoint in ipairs(checkpoints) do
    on_touch(checkpoint, function(player, began, stage)
        if not began or stage ~= number - 1 then return end
        set_progress(player, began, number)
        news:send(player, ("Checkpoint %d, after %.1f s"):format(number, game.time - began))
    end)
end

on_touch(workspace:find("Finish"), function(player, began, stage)
    if not began or stage < #checkpoints then return end
    local seconds = math.floor((game.time - began) * 100 + 0.5) / 100
    local text = ("%s finished in %.2f s"):format(player.name, seconds)
    set_progress(player, nil, 0)
    news:broadcast(record(player.name, seconds) and text .. ", and is on the leaderboard" or text)
    print(text)
end)

on_touch(workspace:find("Lake"), function(player)
    local character = player.character
    task.wait(0.6)
    if not player.destroyed and player.character == character and character.position.y < 3 then send_back(player) end
end)

workspace:find("Restart").received:connect(function(player)
    set_progress(player, nil, 0)
    send_back(player)
end)

Players.playerAdded:connect(function(player)
    news:send(player, "Run through the gate to start the clock, or jump into a car")
end)

while true do
    for _, player in ipairs(Players:getPlayers()) do show(player) end
    task.wait(0.25)
end
