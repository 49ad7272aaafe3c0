-- Opens a second after something lands on it, and is shut again two seconds later.
local door, latch = workspace:find("Door"), workspace:find("Latch")
-- A save may find it open, so its place when shut is kept in an attribute.
if not door:getAttribute("shut") then door:setAttribute("shut", door.cframe) end

while true do
    if not latch.enabled then
        task.wait(2)
        door.cframe, door.velocity, door.angularVelocity = door:getAttribute("shut"), Vector3.zero, Vector3.zero
        latch.enabled = true
        print("shut")
    elseif not door.touched:wait().anchored then
        task.wait(1)
        latch.enabled = false
        print("open")
    end
end
