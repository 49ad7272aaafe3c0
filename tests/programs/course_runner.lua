-- Plays the sample game with nothing but a player's controls: a direction, and jump.
local V = Vector3.new
local player = Players:getPlayers()[1] or Players.playerAdded:wait()
task.wait(0.5)
local me = player.character

local function level(v) return V(v.x, 0, v.z) end
local function wait_until(condition)
    me:move(Vector3.zero)
    while not condition() do task.wait() end
end

local function go(x, z, wants_jump)
    repeat
        local way = level(V(x, 0, z) - me.position)
        me:move(way.unit)
        me.jump = wants_jump ~= nil and me.grounded and wants_jump(way.magnitude)
        task.wait()
    until way.magnitude < 0.6
    wait_until(function() return me.grounded end)
end

local function at_edge(left)
    local ahead = me.position + me.moveDirection * 0.8
    return left > 2 and not workspace:raycast(ahead, V(0, -6, 0), { ignore = me, ignoreWater = true })
end

local function at_arm(left)
    for _, part in ipairs(workspace:getPartsInRadius(me.position, 4)) do
        if part.name == "Arm" then return true end
    end
    return at_edge(left)
end

local function wait_for(path, condition)
    local part = workspace:find(path)
    wait_until(function() return condition(part.position, part) end)
end

for _, stone in ipairs({ { -40, 103 }, { -40, 93 }, { -44, 83 }, { -37, 73.5 }, { -41, 63.5 }, { -40, 50 } }) do
    go(stone[1], stone[2], at_edge)
end
go(-33, 27, at_arm)
go(-40, 4, at_arm)
go(-40, -0.5)
wait_for("Lifts/Lift", function(at) return at.y < 8 end)
go(-40, -9)
wait_for("Lifts/Lift", function(at) return at.y > 25 end)
go(-40, -21)
wait_for("Lifts/Ferry", function(at) return at.z > -29 end)
go(-40, -30)
wait_for("Lifts/Ferry", function(at) return at.z < -48 end)
go(-40, -60)
go(17, -60)
wait_until(function() return math.abs(workspace:find("Windmill/Axle").currentAngle % 90 - 15) < 2 end)
go(48, -60)
go(48, 18)
for i, z in ipairs({ 33, 47 }) do
    go(48, z - 6)
    wait_for("Pendulums/Ball#" .. i, function(at, ball)
        return math.abs(at.x - 48) > 6 and (at.x - 48) * ball.velocity.x > 0
    end)
    go(48, z + 6)
end
go(48, 72)
task.wait(2)
go(48, 106, function() return level(me.velocity).magnitude < 4 end)
task.wait(0.1)
for name, seconds in pairs(workspace:find("Leaderboard"):getAttributes()) do print("board", name, seconds) end
print("cracks", workspace:find("Wall"):getAttribute("broken"))
game:shutdown()
