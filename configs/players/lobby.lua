-- Nobody dies or jumps here. Whoever walks off the edge is put back at the spawn.
Players.spawned:connect(function(player)
    player.character:setStateEnabled("dead", false)
    player.character:setStateEnabled("jumping", false)
end)
