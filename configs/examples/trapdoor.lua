-- Opens a second after something lands on it, and is shut again two seconds later.
local door, latch = workspace:find("Door"), workspace:find("Latch")
local shut = door.cframe

while true do
    if not door.touched:wait().anchored then
        task.wait(1)
        latch.enabled = false
        print("open")
        task.wait(2)
        door.cframe, door.velocity, door.angularVelocity = shut, Vector3.zero, Vector3.zero
        latch.enabled = true
        print("shut")
    end
end
