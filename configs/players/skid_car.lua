-- Turns like a tank: the wheels of one side run faster than the other's. Include skid_car.json to place one.
local ACCELERATION = 40
local car = script.parent
local seat, wheel = car:find("Seat"), car:find("FrontLeft")
if not (seat and wheel) then return end -- it fell off the world before a save or a reload
local radius = wheel.size.x / 2
local sides = {
    [car:find("FrontLeftAxle")] = 1, [car:find("RearLeftAxle")] = 1,
    [car:find("FrontRightAxle")] = -1, [car:find("RearRightAxle")] = -1,
}
local speed = 0

game.stepped:connect(function(dt)
    if seat.destroyed then return end
    speed = speed + math.max(-ACCELERATION * dt, math.min(ACCELERATION * dt, seat.throttle * seat.maxSpeed - speed))
    for axle, side in pairs(sides) do
        axle.angularVelocity = (speed + side * seat.steer * seat.turnSpeed) / radius
        axle.motorMaxTorque = seat.torque
    end
end)
