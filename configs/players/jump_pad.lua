-- Throws whoever steps on the pad as high as its attribute says, and lets them keep their run.
local pad = workspace:find("Pad")

pad.touched:connect(function(other)
    if not other:isA("Character") then return end
    local rise = math.sqrt(2 * workspace.gravity.magnitude * pad:getAttribute("height"))
    other:setVelocity(Vector3.new(other.velocity.x, rise, other.velocity.z))
end)
