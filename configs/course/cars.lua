-- Two buggies with sprung wheels. One that is sunk, lost or on its roof comes back to its place.
local kit, V = require("Kit"), Vector3.new
local TOP_SPEED, WHEEL_RADIUS, LOCK_DEGREES = 60, 1.7, 24
local ACROSS = CFrame.angles(0, 0, math.pi / 2)

local function add_wheel(car, chassis, seat, at)
    local corner = car:add("Model", { name = (at.z < 0 and "Front" or "Rear") .. (at.x < 0 and "Left" or "Right") })
    local place = chassis.cframe * CFrame.new(at)
    -- As large as the wheel: a small hub is easily twisted, and holding it takes the solver more sub-steps.
    local hub = kit.part(corner, "Hub", V(3, 3, 3), place, kit.loose,
        { canCollide = false, canTouch = false, canQuery = false, transparency = 1, density = 0.3 })
    local wheel = kit.part(corner, "Wheel", V(2, 0.8, 2) * WHEEL_RADIUS, place * ACROSS, kit.loose, kit.round,
        { color = "#23252b", material = "rubber", friction = 1.3, density = 0.8 })
    kit.fix(wheel, "Rim", V(1.9, 1.45, 1.9), Vector3.zero, kit.round, kit.trim, kit.white)
    kit.fix(wheel, "Spoke", V(1.7, 1.5, 0.4), Vector3.zero, kit.trim, kit.steel)
    corner:add("SpringConstraint", {
        part0 = chassis, part1 = hub, pivot0 = at + V(0, 2.6, 0), restLength = 3.7, stiffness = 6000, damping = 500,
    })
    corner:add("CylindricalConstraint", {
        name = "Strut", part0 = chassis, part1 = hub, pivot0 = at,
        limitsEnabled = true, lowerLimit = -0.8, upperLimit = 0.8, angularServoEnabled = true, angularServoSpeed = 2.5,
        seat = seat, angularSteerGain = at.z < 0 and -LOCK_DEGREES or 0,
    })
    corner:add("HingeConstraint", {
        name = "Axle", part0 = hub, part1 = wheel, axis = V(-1, 0, 0), motorEnabled = true, motorMaxTorque = 4500,
        seat = seat, throttleGain = TOP_SPEED / WHEEL_RADIUS,
    })
end

local function build(name, home, paint)
    local car = kit.model(name)
    local chassis = kit.part(car, "Chassis", V(5, 1, 11), home, kit.loose, paint, { density = 2.2 })
    kit.fix(chassis, "Nose", V(5, 1.2, 4), V(0, 1.1, -3.5), kit.trim, paint, { shape = "wedge" })
    kit.fix(chassis, "Screen", V(4.4, 1.3, 0.15), CFrame.new(0, 2.2, -1.4) * CFrame.angles(0.4, 0, 0), kit.trim,
        { color = "#bfe6ff", material = "glass", transparency = 0.5 })
    kit.fix(chassis, "Engine", V(4, 1.5, 2.6), V(0, 1.25, 3.9), kit.trim, kit.steel)
    kit.fix(chassis, "Wing", V(7, 0.25, 1.8), CFrame.new(0, 3.3, 5.2) * CFrame.angles(-0.2, 0, 0), kit.trim, paint)
    for side = -1, 1, 2 do
        kit.fix(chassis, "Fin", V(0.2, 1.4, 0.9), V(side * 1.5, 2.6, 4.9), kit.trim, kit.steel)
        kit.fix(chassis, "Lamp", V(1, 0.5, 0.2), V(side * 1.6, 0, -5.55), kit.trim,
            { color = "#fff3c0", material = "neon" })
    end
    for z = -4, 4, 8 do
        kit.fix(chassis, "Mount", V(9, 0.3, 1), V(0, 2.2, z), kit.trim, kit.steel)
    end
    kit.fix(chassis, "Post", V(1, 1.4, 0.8), V(0, 1.4, -4), kit.trim, kit.steel)
    local seat = car:add("VehicleSeat", {
        name = "Seat", size = V(5.4, 0.4, 3.6), cframe = home * CFrame.new(0, 0.7, 0.6), anchored = false,
        massless = true, color = "#23252b", material = "fabric",
    })
    seat:add("WeldConstraint", { part0 = chassis, part1 = seat })
    for i = 0, 3 do add_wheel(car, chassis, seat, V(i % 2 * 8 - 4, -0.5, i // 2 * 8 - 4)) end
    return car
end

-- Whoever walks into a standing car gets in, and whoever jumps out is put down beside it.
local function open_doors(car, seat)
    local driver, left_at = seat.occupant, -math.huge
    seat.changed:connect(function()
        local leaver = not seat.occupant and driver
        driver = seat.occupant
        if leaver and not leaver.destroyed and leaver.position:distanceTo(seat.position) < 8 then
            left_at = game.time
            leaver:teleport(seat.position - seat.cframe.rightVector * 7 + V(0, 2, 0))
        end
    end)
    local function invite(other)
        local stands = game.time > left_at + 1 and seat.velocity.magnitude < 5
        if stands and other:isA("Character") and not other.seatPart then seat:sit(other) end
    end
    for _, part in ipairs(car:getDescendants()) do
        if part.name == "Chassis" or part.name == "Wheel" then part.touched:connect(invite) end
    end
end

local function keep(name, home, paint)
    while true do
        local car = kit.kept(name)
        if not (car and car:find("Chassis")) then car = build(name, home, paint) end
        local chassis, seat = car:find("Chassis"), car:find("Seat")
        local stuck, abandoned = 0, 0
        open_doors(car, seat)
        while stuck < 3 and abandoned < 30 and not chassis.destroyed do
            stuck = (chassis.cframe.upVector.y < 0.3 or chassis.position.y < -1) and stuck + 1 or 0
            abandoned = not seat.occupant and chassis.position:distanceTo(home.position) > 20 and abandoned + 1 or 0
            task.wait(1)
        end
    end
end

-- They wait at the edge of the plaza, and point at the road.
local PARKED = CFrame.angles(0, math.rad(-125), 0)
task.spawn(keep, "RedCar", CFrame.new(-24, 6.3, 128) * PARKED, kit.red)
task.spawn(keep, "BlueCar", CFrame.new(-54, 6.3, 128) * PARKED, kit.blue)
