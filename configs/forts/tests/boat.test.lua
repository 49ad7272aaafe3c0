-- A boat reaches the other island within a quarter of a minute, upright and with its driver aboard.
local ada = test.join("Ada")
local helm
for _, each in ipairs(workspace:getTagged("helm")) do
    if each.position.z > 0 then helm = each end
end

ada.player.character:teleport(helm.position + Vector3.yAxis * 3)
test.waitUntil(function() return helm.occupant end)
ada:setInput({ throttle = 1 })
test.waitUntil(function() return helm.position.z < -15 end, 15)

test.equal(helm.occupant, ada.player.character)
test.near(helm.cframe.upVector, Vector3.yAxis, 0.3)
