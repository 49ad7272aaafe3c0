-- What the sandbox gives scripts; docs/reference.md describes it.
std = "lua54"
max_line_length = 120
not_globals = { "collectgarbage", "debug", "dofile", "io", "load", "loadfile", "os", "package", "warn" }
globals = { "game", "Players", "StarterPlayer", "script", "storage", "workspace" }
read_globals = { "CFrame", "Color3", "DataStore", "http", "input", "Instance", "json", "Signal", "task", "Vector3",
    math = { fields = { "clamp", "pow", "smoothDamp" } } }
-- Type stubs only declare.
files["docs/*.lua"] = { allow_defined_top = true, unused = false, unused_args = false, max_line_length = false,
    ignore = { "12", "13", "14" } }
files["sdk/love"] = { std = "luajit+love" }
files["tests/programs/love_player.lua"] = { std = "luajit+love", globals = { "love" } }
files["**/*.test.lua"] = { read_globals = { "test" } }
