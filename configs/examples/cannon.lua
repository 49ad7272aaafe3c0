-- Works out the lower of the two arcs that reach the target, aims along it and fires.
local SPEED = 180
local barrel, target = workspace:find("Barrel"), workspace:find("Target")

local function aim(from, to)
    local gravity = workspace.gravity.magnitude
    local across, rise = (to - from) * Vector3.new(1, 0, 1), to.y - from.y
    local range, squared = across.magnitude, SPEED * SPEED
    local spare = squared * squared - gravity * (gravity * range * range + 2 * rise * squared)
    if spare < 0 then return nil end
    return (across + Vector3.new(0, (squared - math.sqrt(spare)) / gravity, 0)).unit
end

target.touched:once(function(ball) print("hit by", ball.name) end)

if workspace:find("Ball") then return end -- it fired before a reload or a save

local direction = assert(aim(barrel.position, target.position), "the target is out of range")
local aimed = CFrame.lookAt(barrel.position, barrel.position + direction)
game:tween(barrel, { seconds = 1, easing = "sineInOut" }, { cframe = aimed }).completed:wait()

local ball = workspace:add("Part", {
    name = "Ball", shape = "sphere", size = Vector3.one, position = barrel.position, anchored = false,
})
ball:applyImpulse(direction * SPEED * ball.mass)
