-- Shapes the generated hills into a lake, a beach, a level road and a ring of mountains; paints them; plants trees.
local kit, V = require("Kit"), Vector3.new
local GRASS, SAND, ROCK, SNOW, MUD = 1, 2, 3, 4, 5
local LEVEL, ROAD = 3.8, 42 -- the height of the meadow, and the distance from the shore to the middle of the road
local ground = workspace:find("Ground")
if kit.kept("Scenery") then return end

local abs, max, sqrt = math.abs, math.max, math.sqrt

-- How far a point is from the shore, which is a rounded rectangle; negative in the lake.
local function inland(x, z)
    local a, b = abs(x - 4) - 38, abs(z - 8) - 48
    return (a > 0 and b > 0 and sqrt(a * a + b * b) or max(a, b)) - 50
end

local function rise(value, from, to)
    if value <= from then return 0 elseif value >= to then return 1 end
    local t = (value - from) / (to - from)
    return t * t * (3 - 2 * t)
end

ground:generate({ seed = 12, hilliness = 1 })
local heights, paint, n, width = ground.heights, {}, ground.resolution, ground.size.x
for i, hill in ipairs(heights) do
    local x, z = ((i - 1) % n / (n - 1) - 0.5) * width, ((i - 1) // n / (n - 1) - 0.5) * width
    local d, wobble = inland(x, z), hill / 110 - 0.5
    local height = -10 + (10 + LEVEL) * rise(d + 8 * wobble, -22, 12)
        + 0.22 * hill * rise(d, 58, 110) + (14 + 0.75 * hill) * rise(d, 120, 250)
    heights[i] = height
    paint[i] = d < 13 + 14 * wobble and SAND or abs(d - ROAD) < 10 and MUD
        or height > 80 and SNOW or height > 42 - 20 * wobble and ROCK or GRASS
end
ground.heights, ground.materials = heights, paint

local scenery = kit.model("Scenery")
local LEAVES = { "#2f7d45", "#3c9150", "#276b43", "#58a04a" }

local function plant(foot, scale)
    local leaves = { shape = "cone", color = LEAVES[math.random(#LEAVES)], material = "grass" }
    kit.part(scenery, "Trunk", V(1.6, 7, 1.6) * scale, foot + V(0, 2 * scale, 0), kit.round, kit.timber)
    kit.part(scenery, "Leaves", V(11, 11, 11) * scale, foot + V(0, 10 * scale, 0), leaves)
    kit.part(scenery, "Leaves", V(8, 9, 8) * scale, foot + V(0, 14.5 * scale, 0), leaves)
end

local function strew(foot, scale)
    scenery:add("MeshPart", {
        name = "Rock", collisionMesh = "rock.obj", collisionFidelity = "hull", color = "#8f9096", material = "rock",
        size = V(9, 6, 7) * scale, position = foot + V(0, scale, 0), rotation = V(0, math.random(360), 0),
    })
end

for _ = 1, 330 do
    local x, z = math.random(-270, 270), math.random(-270, 270)
    local d, foot, scale = inland(x, z), V(x, ground:getHeight(x, z), z), 0.8 + 0.6 * math.random()
    local on_plaza = z > 90 and z < 140 and math.abs(x) < 80
    if d > 66 and foot.y < 36 then
        (math.random(8) == 1 and strew or plant)(foot, scale)
    elseif d > -6 and d < 20 and not on_plaza then
        (d < 14 and strew or plant)(foot, scale * 0.8)
    end
end
