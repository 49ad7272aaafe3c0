-- Drops ten crates a second, and clears each away three seconds later.
local template = storage:find("Crate")

while true do
    local crate = template:clone()
    crate.position = Vector3.new(math.random(-20, 20), 40, math.random(-20, 20))
    crate.rotation = Vector3.new(math.random(360), math.random(360), 0)
    crate.saved = false -- a save would not hold the delay that clears it away
    crate.parent = workspace
    task.delay(3, crate.destroy, crate)
    task.wait(0.1)
end
