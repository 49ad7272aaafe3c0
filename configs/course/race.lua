-- The rules: pass the checkpoints in order, against the clock. The lake sends a runner back to the last one.
-- Clients learn of it by attributes on characters and on the Leaderboard, and by the remote event News.
local kit, Board = require("Kit"), require("Board")
local MEDALS = { { name = "gold", under = 40 }, { name = "silver", under = 55 }, { name = "bronze", under = 90 } }
local CONFETTI = { kit.red, kit.yellow, kit.teal, kit.blue, kit.purple }
local checkpoints = workspace:find("Checkpoints"):getChildren()
local board, news, spawn = workspace:find("Leaderboard"), workspace:find("News"), workspace:find("Spawn")

local function medal_for(seconds)
    for _, medal in ipairs(MEDALS) do
        if seconds < medal.under then return medal.name end
    end
end

-- A Player's attributes stay on the server and outlast a reload: `began`, a time; and `stage`.
local function show(player)
    local character, began = player.character, player:getAttribute("began")
    if not character then return end
    character:setAttribute("checkpoint", began and ("%d / %d"):format(player:getAttribute("stage"), #checkpoints))
    character:setAttribute("medal", medal_for(Board.best(board, player) or math.huge))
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

local function throw_confetti(from, count)
    local burst = workspace:add("Model", { name = "Confetti", saved = false })
    for i = 1, count do
        local way = Vector3.new(math.random() - 0.5, math.random(), math.random() - 0.5)
        kit.part(burst, "Scrap", Vector3.new(0.8, 0.05, 0.5), from, kit.loose, kit.trim, CONFETTI[i % #CONFETTI + 1], {
            material = "neon", canQuery = false, gravityScale = 0.1, linearDamping = 0.9, velocity = way * 45,
            angularVelocity = way * 20,
        })
    end
    task.delay(2.5, function() burst:destroy() end)
end

local function on_touch(part, handler)
    part.touched:connect(function(other)
        local player = Players:getPlayerFromCharacter(other)
        if player then handler(player, player:getAttribute("began"), player:getAttribute("stage")) end
    end)
end

local function tell_missed(player, stage)
    news:send(player, ("You missed checkpoint %d, %s. Go back to it, or restart"):format(stage + 1,
        checkpoints[stage + 1].name))
end

on_touch(workspace:find("Start"), function(player)
    set_progress(player, game.time, 0)
    news:send(player, ("Go! Gold is under %d s"):format(MEDALS[1].under))
end)

for number, checkpoint in ipairs(checkpoints) do
    on_touch(checkpoint, function(player, began, stage)
        if not began or number <= stage then return end
        if number > stage + 1 then return tell_missed(player, stage) end
        set_progress(player, began, number)
        throw_confetti(checkpoint.cframe * Vector3.new(-5.3, 9.5, -5.3), 12)
        news:send(player, ("Checkpoint %d, after %.1f s"):format(number, game.time - began))
    end)
end

on_touch(workspace:find("Finish"), function(player, began, stage)
    if not began then return end
    if stage < #checkpoints then return tell_missed(player, stage) end
    local seconds = math.floor((game.time - began) * 100 + 0.5) / 100
    local text = ("%s finished in %.2f s"):format(player.name, seconds)
    set_progress(player, nil, 0)
    throw_confetti(player.character.position, 50)
    print(text)
    news:broadcast(Board.record(board, player, seconds) and text .. ", and is on the leaderboard" or text)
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
    news:send(player, "Run through the gate to start the clock, or walk into a car behind you")
end)

task.spawn(Board.keep_up, board)

while true do
    for _, player in ipairs(Players:getPlayers()) do show(player) end
    task.wait(0.25)
end
