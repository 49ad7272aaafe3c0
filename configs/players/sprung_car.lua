-- Each wheel slides on a sprung strut, and servos turn the front ones. Include sprung_car.json to place one.
local LOCK_DEGREES = 30
local car = script.parent
local seat, wheel = car:find("Seat"), car:find("FrontLeft/Wheel")
if not (seat and wheel) then return end -- it fell off the world before a save or a reload
local radius = wheel.size.x / 2
local struts, axles = { car:find("FrontLeft/Strut"), car:find("FrontRight/Strut") }, {}
for i, corner in ipairs({ "FrontLeft", "FrontRight", "RearLeft", "RearRight" }) do
    axles[i] = car:find(corner .. "/Axle")
end

game.stepped:connect(function()
    if seat.destroyed then return end
    -- Less lock at speed keeps it on its wheels.
    local lock = LOCK_DEGREES / (1 + seat.velocity.magnitude / seat.maxSpeed)
    for _, strut in ipairs(struts) do
        strut.targetAngle, strut.angularServoSpeed = -seat.steer * lock, seat.turnSpeed
    end
    for _, axle in ipairs(axles) do
        axle.angularVelocity, axle.motorMaxTorque = seat.throttle * seat.maxSpeed / radius, seat.torque
    end
end)
