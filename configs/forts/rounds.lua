-- A round ends when someone touches the other team's crown, or when time is up. Then all is built anew.
local buildFort, purse = require("fort"), require("purse")
local ROUND_SECONDS, BREAK_SECONDS, PRIZE = 240, 6, 20
local news, board = workspace:find("News"), workspace:find("Match")

-- All that a round makes goes in one Model. `onCapture` gets the player who took a crown.
local function build(onCapture)
    if workspace:find("Round") then workspace:find("Round"):destroy() end
    local round = workspace:add("Model", { name = "Round" })
    for _, site in ipairs(workspace:getTagged("site")) do
        buildFort(round, site).touched:connect(function(other)
            local player = Players:getPlayerFromCharacter(other)
            if player and other.health > 0 and player.team.name ~= site:getAttribute("side") then onCapture(player) end
        end)
    end
    for _, mooring in ipairs(workspace:getTagged("mooring")) do
        local boat = storage:find("Boat"):clone()
        boat:pivotTo(mooring.cframe)
        boat.parent = round
    end
end

local function reward(hero)
    local team = hero.team
    board:setAttribute(team.name .. " wins", (board:getAttribute(team.name .. " wins") or 0) + 1)
    for _, player in ipairs(team:getPlayers()) do purse.add(player, "coins", PRIZE) end
    news:broadcast(hero.name .. " has taken the crown. " .. team.name .. " wins!")
end

while true do
    local left = ROUND_SECONDS
    local isOver = false
    build(function(player)
        if not isOver then reward(player) end
        isOver = true
    end)
    for _, player in ipairs(Players:getPlayers()) do player:respawn() end
    while not isOver and left > 0 do
        board:setAttribute("seconds left", left)
        if left == 30 then news:broadcast("30 seconds left") end
        task.wait(1)
        if #Players:getPlayers() > 0 then left = left - 1 end
    end
    if not isOver then news:broadcast("Time is up. Nobody wins.") end
    isOver = true
    task.wait(BREAK_SECONDS)
end
