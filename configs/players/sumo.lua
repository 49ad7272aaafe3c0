-- Shove the others off the ring. Whoever touched a wrestler last gets heavier by the win, and so harder to shove.
Players.spawned:connect(function(player)
    local wrestler, rival = player.character, nil
    wrestler.touched:connect(function(other)
        if other:isA("Character") then rival = other end
    end)
    wrestler.died:connect(function()
        if not rival or rival.destroyed or rival.health == 0 then return end
        rival.mass = rival.mass * 1.25
        print(rival.name .. " threw out " .. player.name)
    end)
end)
