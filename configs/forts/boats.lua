-- Drives each boat by its helm. The module is shared, so the driver's client predicts the same forces.
local THRUST, TWIST = 9000, 16000

game:bindToSimulation(function()
    for _, helm in ipairs(workspace:getTagged("helm")) do
        local hull = helm.occupant and helm.parent:find("Hull")
        if hull then
            local ahead = hull.cframe.lookVector
            hull:applyForce(Vector3.new(ahead.x, 0, ahead.z) * THRUST * helm.throttle)
            hull:applyTorque(Vector3.new(0, -TWIST * helm.steer, 0))
        end
    end
end)
