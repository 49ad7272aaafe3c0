-- A drone that carries its own weight, and is drawn to a spot above the leader as by a critically damped spring.
local OFFSET, RATE = Vector3.new(0, 8, 0), 4
local leader, drone = workspace:find("Leader"), workspace:find("Drone")

game:tween(leader, { seconds = 4, easing = "sineInOut" }, {
    position = { Vector3.new(30, 2, 0), Vector3.new(30, 2, -30) },
})

game.stepped:connect(function()
    local gap = leader.position + OFFSET - drone.position
    drone:applyForce((gap * RATE * RATE - drone.velocity * 2 * RATE - workspace.gravity) * drone.assemblyMass)
end)
