class_name TumbleControls
extends RefCounted
## Gives Godot's input to the connection. An action of the input map replaces the keys of Tumble's of that name.

const _KEYS: Dictionary[Key, String] = {
	KEY_SHIFT: "leftshift",
	KEY_CTRL: "leftcontrol",
	KEY_ALT: "leftalt",
	KEY_EQUAL: "equals",
	KEY_BRACKETLEFT: "leftbracket",
	KEY_BRACKETRIGHT: "rightbracket",
	KEY_APOSTROPHE: "quote",
	KEY_QUOTELEFT: "backquote",
}
const _BUTTONS: Dictionary[JoyButton, String] = {
	JOY_BUTTON_A: "buttona",
	JOY_BUTTON_B: "buttonb",
	JOY_BUTTON_X: "buttonx",
	JOY_BUTTON_Y: "buttony",
	JOY_BUTTON_BACK: "buttonselect",
	JOY_BUTTON_START: "buttonstart",
	JOY_BUTTON_LEFT_SHOULDER: "buttonl1",
	JOY_BUTTON_RIGHT_SHOULDER: "buttonr1",
	JOY_BUTTON_LEFT_STICK: "buttonl3",
	JOY_BUTTON_RIGHT_STICK: "buttonr3",
	JOY_BUTTON_DPAD_UP: "dpadup",
	JOY_BUTTON_DPAD_DOWN: "dpaddown",
	JOY_BUTTON_DPAD_LEFT: "dpadleft",
	JOY_BUTTON_DPAD_RIGHT: "dpadright",
}

var _connection: TumbleConnection
var _replaced_keys: PackedStringArray = []


func _init(connection: TumbleConnection) -> void:
	_connection = connection


func take(event: InputEvent) -> void:
	var key: String = _name_of(event)
	if key and not (event.is_pressed() and key in _replaced_keys):
		_connection.tumble_set_key(key, 1.0 if event.is_pressed() else 0.0)


## Once a frame. [param focus] may be null.
func take_input_map(focus: Control, is_paused: bool) -> void:
	_connection.tumble_set_typing(is_paused or focus is LineEdit or focus is TextEdit)
	_replaced_keys.clear()
	for action: Dictionary in _connection.tumble_actions():
		if InputMap.has_action(action.name):
			_connection.tumble_set_action(action.name, Input.get_action_strength(action.name))
			_replaced_keys.append_array(action.keys.replace(",", " ").split(" ", false))


## The player walks relative to it, and scripts on the server see it.
func take_camera(viewport: Viewport) -> void:
	var camera: Camera3D = viewport.get_camera_3d()
	var size: Vector2i = viewport.get_visible_rect().size
	if camera:
		_connection.tumble_set_camera(
			{"pose": camera.global_transform, "field_of_view": camera.fov, "width": size.x, "height": size.y}
		)


static func _name_of(event: InputEvent) -> String:
	if event is InputEventMouseButton:
		return "mousebutton%d" % event.button_index
	if event is InputEventJoypadButton:
		return _BUTTONS.get(event.button_index, "")
	if event is not InputEventKey:
		return ""
	var key: String = _KEYS.get(event.physical_keycode, OS.get_keycode_string(event.physical_keycode).to_lower())
	return key.replace("left", "right") if event.location == KEY_LOCATION_RIGHT else key
