-- Drives the boat by its seat. The module is shared, so the driver's client predicts the same forces.
local THRUST, TWIST = 4000, 9000

game:bindToSimulation(function()
    local hull, seat = workspace:find("Hull"), workspace:find("Seat")
    if not (hull and seat and seat.occupant) then return end
    local ahead = hull.cframe.lookVector
    hull:applyForce(Vector3.new(ahead.x, 0, ahead.z) * THRUST * seat.throttle)
    hull:applyTorque(Vector3.new(0, -TWIST * seat.steer, 0))
end)
