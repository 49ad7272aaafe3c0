-- "fire" shoots along the look, at the world as the shooter saw it.
local DAMAGE, RANGE, RELOAD_SECONDS = 40, 500, 0.25
local EYE = Vector3.new(0, 2, 0)
local CAMERA_REACH = 4 -- a client may claim any camera, so one that is far from its character is not believed
local tracer = workspace:find("Tracer")

local function shoot(player, character)
    local from = character.position + EYE
    if player.cameraPosition:distanceTo(from) <= CAMERA_REACH then from = player.cameraPosition end
    local hit = workspace:raycast(from, player.look * RANGE, { ignore = character, asSeenBy = player })
    tracer:broadcast(from, hit and hit.position or from + player.look * RANGE)
    if hit and hit.instance:isA("Character") and hit.instance:takeDamage(DAMAGE) and hit.instance.health == 0 then
        print(player.name .. " got " .. hit.instance.name)
    end
end

local function arm(player)
    local ready = 0
    player.actionBegan:connect(function(action)
        local character = player.character
        if action ~= "fire" or game.time < ready or not character or character.state == "dead" then return end
        ready = game.time + RELOAD_SECONDS
        shoot(player, character)
    end)
end

Players.playerAdded:connect(arm)
for _, player in ipairs(Players:getPlayers()) do arm(player) end
