extends Node
## Plays the sample game, or any other: godot -- HOST:PORT

const HINT: String = "WASD to walk, Space to jump, Shift to sprint, drag with the right button to look"

@onready var client: TumbleClient = $TumbleClient
@onready var status: Label = $Overlay/Status


func _enter_tree() -> void:
	if OS.get_cmdline_user_args():
		$TumbleClient.address = OS.get_cmdline_user_args()[0]


func _ready() -> void:
	client.joined.connect(func() -> void: status.text = HINT)
	client.closed.connect(func(_reason: int, text: String) -> void: status.text = text)
