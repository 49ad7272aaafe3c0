-- A part's friction does not act on characters, so the floor's material sets how they walk.
local function tread(character, speed, grip)
    character.walkSpeed, character.airSpeed = StarterPlayer.walkSpeed * speed, StarterPlayer.airSpeed * speed
    character.groundAcceleration = StarterPlayer.groundAcceleration * grip
    character.groundDeceleration = StarterPlayer.groundDeceleration * grip
end

game.stepped:connect(function()
    for _, player in ipairs(Players:getPlayers()) do
        local character = player.character
        if character and character.floorMaterial == "ice" then
            tread(character, 2, 0.2)
        elseif character and character.grounded then
            tread(character, 1, 1)
        end
    end
end)
