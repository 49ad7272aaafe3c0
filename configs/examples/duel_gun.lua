-- A shot leaves the holder's head along their aim, and meets the others' limbs where the holder saw them.
local gun, RANGE = script.parent, 300

gun.activated:connect(function(aim, player)
    local character = player.character
    local recoil = character.animator:loadAnimation(storage:find("Animations/Recoil"))
    if recoil.isPlaying then return end
    recoil:play(0)
    local eye = character:getLimbCFrame("Head").position
    local hit = workspace:raycast(eye, aim * RANGE, { ignore = character, asSeenBy = player })
    workspace:find("Shot"):broadcast(gun, hit and hit.position)
    if hit and hit.limb and hit.instance:takeDamage(hit.limb == "Head" and 100 or 25) then
        print(player.name .. " shot " .. hit.instance.name .. " in the " .. hit.limb)
    end
end)
