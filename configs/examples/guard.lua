-- A guard goes around a fence and up a tower, and back. The dog cannot climb, and waits below.
local guard, dog = workspace:find("Guard"), workspace:find("Dog")
local POSTS = { Vector3.new(30, 16, 0), Vector3.new(-30, 0, 0) }

dog:setStateEnabled("climbing", false)
dog:follow(guard, 5)

while true do
    for number, post in ipairs(POSTS) do
        guard:walkTo(post)
        local reached, reason = guard.arrived:wait()
        print(reached and "at post " .. number or "gave up: " .. reason)
        task.wait(3)
    end
end
