-- Players come back at the furthest checkpoint that they have reached.
for _, checkpoint in ipairs(workspace:find("Checkpoints"):getChildren()) do
    checkpoint.touched:connect(function(other)
        local player, stage = Players:getPlayerFromCharacter(other), checkpoint:getAttribute("stage")
        if not player or stage <= (player:getAttribute("stage") or 0) then return end
        player:setAttribute("stage", stage)
        player.respawnLocation = checkpoint
        print(("%s reached stage %d"):format(player.name, stage))
    end)
end
