-- Sides, damage and death, for players and guards alike.
local purse = require("purse")
local combat, BOUNTY = {}, 5

-- The name of a character's team.
function combat.sideOf(character)
    local player = Players:getPlayerFromCharacter(character)
    return player and player.team.name or character:getAttribute("side")
end

function combat.isFoe(thing, side)
    return thing:isA("Character") and thing.health > 0 and combat.sideOf(thing) ~= side
end

-- `player` is who gets the bounty, if anyone does.
function combat.hurt(victim, side, damage, player)
    if not combat.isFoe(victim, side) or not victim:takeDamage(damage) or victim.health > 0 then return end
    if player and not player.destroyed then purse.add(player, "coins", BOUNTY) end
end

-- Plays the swing, and waits for the moment of the blow. False if one is under way, or the character dies meanwhile.
function combat.swing(character)
    local track = character.animator:loadAnimation(storage:find("Swing"))
    if track.isPlaying then return false end
    track:play(0.05)
    track.markerReached:wait()
    return character.health > 0
end

function combat.fallWhenDead(character)
    character.died:connect(function() character:ragdoll() end)
end

return combat
