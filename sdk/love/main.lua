-- Plays a flat world such as configs/examples/level_2d.json: the arrows run, and space jumps.
-- Copy tumble_client_ffi.h into this folder, and then: love . 127.0.0.1:7777
local ffi = require("ffi")
ffi.cdef((assert(love.filesystem.read("tumble_client_ffi.h"))))
local names = { Windows = "libtumble-client-0.dll", OSX = "libtumble-client.0.dylib" }
local tumble = ffi.load(names[ffi.os] or "libtumble-client.so.0")

local PIXELS_PER_STUD = 14
local client
local event, value, own = ffi.new("TumbleEvent"), ffi.new("TumbleValue"), ffi.new("TumblePose")
local input = ffi.new("TumbleInput", { size = ffi.sizeof("TumbleInput") })
local capacity, parts, poses = 0, nil, nil

---@param arguments string[]
function love.load(arguments)
    local options = ffi.new("TumbleOptions", { size = ffi.sizeof("TumbleOptions"), name = "LÖVE" })
    client = tumble.tumble_connect(arguments[1] or "127.0.0.1:7777", options)
    tumble.tumble_predict(client)
    love.graphics.setFont(love.graphics.newFont(20))
end

function love.quit() tumble.tumble_destroy(client) end

function love.update()
    local down = love.keyboard.isDown
    input.move[0] = (down("right") and 1 or 0) - (down("left") and 1 or 0)
    input.buttons = down("space") and tumble.TUMBLE_JUMP or 0
    tumble.tumble_set_input(client, input)
    repeat until tumble.tumble_poll(client, love.timer.getTime(), event) == 0
    local next_client = tumble.tumble_follow(client) -- if a script has sent the player to another server
    if next_client ~= nil then
        tumble.tumble_destroy(client)
        client = next_client
    end
    if tumble.tumble_pose(client, tumble.tumble_character(client), own) ~= 0 then
        tumble.tumble_set_focus(client, own.position[0], own.position[1], own.position[2])
    end
end

-- The next call overwrites the answer.
---@param part ffi.cdata*
---@param name string
local function property(part, name)
    tumble.tumble_property(client, part, name, value)
    return value
end

-- The places in `parts` and `poses` of all that there is to draw, the furthest first.
---@return integer[]
local function fetch_poses()
    local count = tumble.tumble_poses(client, tumble.TUMBLE_POSES_ALL, parts, poses, capacity)
    if count > capacity then
        capacity = 2 * count
        parts, poses = ffi.new("TumbleId[?]", capacity), ffi.new("TumblePose[?]", capacity)
        return fetch_poses()
    end
    local order = {}
    for i = 0, count - 1 do order[i + 1] = i end
    table.sort(order, function(a, b)
        local gap = poses[a].position[2] - poses[b].position[2]
        return gap < 0 or gap == 0 and a < b
    end)
    return order
end

---@param rgb integer
local function set_color(rgb)
    love.graphics.setColor(math.floor(rgb / 65536) / 255, math.floor(rgb / 256) % 256 / 255, rgb % 256 / 255)
end

---@param character ffi.cdata*
---@param turn ffi.cdata* a quaternion about Y
local function draw_character(character, turn)
    local radius, height = property(character, "radius").number, property(character, "height").number
    set_color(character == tumble.tumble_character(client) and 0x3048c0 or 0x8040a0)
    love.graphics.rectangle("fill", -radius, -height / 2, 2 * radius, height, radius, radius, 12)
    local ahead = -2 * (turn[0] * turn[2] + turn[1] * turn[3]) -- the X of its -Z axis
    set_color(0xffffff)
    for side = -1, 1, 2 do love.graphics.circle("fill", (0.4 * ahead + 0.3 * side) * radius, height / 4, 0.2, 12) end
end

---@param part ffi.cdata*
---@param turn ffi.cdata* a quaternion about Z
local function draw_part(part, turn)
    set_color(tonumber(property(part, "color").integer))
    local shape, size = ffi.string(property(part, "shape").text), property(part, "size").floats
    local width, height = size[0], size[1]
    love.graphics.rotate(2 * math.atan2(turn[2], turn[3]))
    if shape == "sphere" then
        love.graphics.circle("fill", 0, 0, width / 2, 64)
    elseif shape == "cone" then
        love.graphics.polygon("fill", -width / 2, -height / 2, width / 2, -height / 2, 0, height / 2)
    else
        love.graphics.rectangle("fill", -width / 2, -height / 2, width, height)
    end
end

---@param name string
local function score(name)
    tumble.tumble_attribute(client, tumble.tumble_character(client), name, value)
    return value.number
end

local function status()
    local state = tumble.tumble_state(client)
    if state == tumble.TUMBLE_CLOSED then return ffi.string(tumble.tumble_close_text(client)) end
    if state ~= tumble.TUMBLE_JOINED then return "Joining..." end
    return ("Coins: %d   Laps: %d"):format(score("coins"), score("laps"))
end

function love.draw()
    love.graphics.clear(0.61, 0.78, 0.94)
    for _, i in ipairs(fetch_poses()) do
        love.graphics.origin()
        love.graphics.translate(love.graphics.getWidth() / 2, love.graphics.getHeight() * 0.65)
        love.graphics.scale(PIXELS_PER_STUD, -PIXELS_PER_STUD)
        love.graphics.translate(poses[i].position[0] - own.position[0], poses[i].position[1] - own.position[1])
        if tumble.tumble_is_a(client, parts[i], "Character") ~= 0 then
            draw_character(parts[i], poses[i].orientation)
        elseif tumble.tumble_property(client, parts[i], "shape", value) == tumble.TUMBLE_STRING then
            draw_part(parts[i], poses[i].orientation)
        end
    end
    love.graphics.origin()
    set_color(0x1c2c48)
    love.graphics.print(status(), 16, 12)
end
