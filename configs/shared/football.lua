-- Run into the ball to dribble, and use the action "kick" to shoot the way you look. The score is on the pitch.
local REACH, KICK_SPEED, KICK_LIFT, COOLDOWN_TICKS, GOAL_LINE = 5, 80, 25, 20, 62
local CENTRE_SPOT = Vector3.new(0, 1.5, 0)

local function try_kick(player, ball)
    local character = player.character
    if not character or player:getAction("kick") == 0 then return end
    if character.position:distanceTo(ball.position) > REACH then return end
    if game.tick < (character:getAttribute("mayKickAt") or 0) then return end
    character:setAttribute("mayKickAt", game.tick + COOLDOWN_TICKS)
    ball.velocity = Vector3.new(player.look.x * KICK_SPEED, KICK_LIFT, player.look.z * KICK_SPEED)
end

local function score(team, ball)
    local pitch = workspace:find("Pitch")
    pitch:setAttribute(team, pitch:getAttribute(team) + 1)
    ball:teleport(CENTRE_SPOT)
    ball.velocity, ball.angularVelocity = Vector3.zero, Vector3.zero
end

game:bindToSimulation(function()
    local ball = workspace:find("Ball")
    if not ball then return end
    for _, player in ipairs(Players:getPlayers()) do try_kick(player, ball) end
    if math.abs(ball.position.x) > GOAL_LINE then score(ball.position.x > 0 and "west" or "east", ball) end
end)
