class_name TumbleCamera
extends Node
## Follows the player, unless a LocalScript has taken the camera. In 3D, drag with the right button to look around.

const _METERS_PER_STUD: float = 0.28

var yaw: float = 0.0
var pitch: float = -0.35
var studs_away: float = 18.0

var _client: TumbleClient
var _pixels: float
var _stud: float
var _camera: Node


func _init(client: TumbleClient, pixels: float) -> void:
	_client = client
	_pixels = pixels
	_stud = _METERS_PER_STUD if client.workspace.get_property("units") == "meters" else 1.0
	_camera = Camera2D.new() if pixels else Camera3D.new()
	add_child(_camera)
	if pixels:
		return
	_camera.fov = 60
	_camera.environment = Environment.new()
	_camera.environment.background_mode = Environment.BG_SKY
	_camera.environment.sky = Sky.new()
	_camera.environment.sky.sky_material = ProceduralSkyMaterial.new()
	var sun: DirectionalLight3D = DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-45, -55, 0)
	sun.light_energy = 0.7
	sun.shadow_enabled = true
	sun.directional_shadow_max_distance = 200 * _stud
	add_child(sun)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		yaw -= 0.005 * event.relative.x
		pitch = clampf(pitch - 0.005 * event.relative.y, -1.5, 1.2)


func _process(_delta: float) -> void:
	var character: TumbleInstance = _client.character
	var target: Vector3 = character.position if character else Vector3.ZERO
	if _pixels:
		_camera.position = Vector2(target.x, -target.y) * _pixels
		_client.connection.tumble_set_focus(target.x, target.y, target.z)
		return
	var scripted: Variant = _client.connection.tumble_scripted_camera()
	if scripted:
		_camera.transform = scripted.pose
		_camera.fov = scripted.field_of_view
		return
	var turn: Basis = Basis.from_euler(Vector3(pitch, yaw, 0))
	target.y += 2 * _stud
	var back: Vector3 = turn.z * studs_away * _stud
	var hit: Variant = _client.connection.tumble_cast(
		{"pose": Transform3D(Basis.IDENTITY, target), "flags": TumbleConnection.QUERY_STILL}, back
	)
	_camera.transform = Transform3D(turn, target + (turn.z * 0.9 * hit.distance if hit else back))
