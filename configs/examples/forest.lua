-- Raises hills, caps the high ones with snow, and plants trees where the ground is low and gentle.
if workspace:find("Forest") then return end -- it is still there after a reload or a save

local TREES, SNOW_LINE = 60, 18
local terrain, template = workspace:find("Terrain"), storage:find("Tree")
local forest = workspace:add("Folder", { name = "Forest" })

terrain:generate({ seed = 7, hilliness = 0.8 })

local planted = 0
while planted < TREES do
    local x, z = math.random(-120, 120), math.random(-120, 120)
    local ground = assert(workspace:raycast(Vector3.new(x, 100, z), Vector3.new(0, -200, 0), { include = terrain }))
    if ground.position.y > SNOW_LINE then
        terrain:paint({ x = x, z = z, radius = 8, material = "snow" })
    elseif ground.normal.y > 0.9 and #workspace:getPartsInRadius(ground.position, 6) == 0 then
        local tree = template:clone()
        tree:pivotTo(ground.position + Vector3.new(0, tree.primaryPart.size.y / 2, 0))
        tree.parent = forest
        planted = planted + 1
    end
end
print("planted", planted)
