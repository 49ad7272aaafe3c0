for i, team in ipairs({ "Red", "Blue", "Red", "Blue" }) do
    local player = test.join("P" .. i).player
    test.equal(player.team.name, team)
    test.near(player.character.position.x, team == "Red" and -40 or 40, 4)
end
