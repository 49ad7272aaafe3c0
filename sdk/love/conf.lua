function love.conf(settings)
    settings.window.title, settings.window.width, settings.window.height = "Tumble", 800, 450
    settings.window.resizable, settings.window.msaa = true, 4
    settings.modules.audio, settings.modules.joystick, settings.modules.physics = false, false, false
end
