class_name TumbleClient
extends Node
## Joins a Tumble server, shows its world as nodes, and steers the player with Godot's input.

## The whole world has come. Messages that came sooner follow it.
signal joined
## [param reason] is one of TumbleConnection's CLOSE_ constants.
signal closed(reason: int, text: String)
## The player has a new character, as on joining and after each respawn.
signal character_added(character: TumbleInstance)
signal instance_added(instance: TumbleInstance)
signal instance_removed(instance: TumbleInstance)
signal property_changed(instance: TumbleInstance, property: String)
## The name is empty if any of them may have changed.
signal attribute_changed(instance: TumbleInstance, attribute: String)
## A script sent this through a RemoteEvent.
signal received(remote: TumbleInstance, values: Array)
## The player's own character is now "standing", "running", "falling" or the like.
signal character_state_changed(state: String)

## HOST:PORT. It is joined when the node is ready, unless it is empty.
@export var address: String = "127.0.0.1:7777"
@export var player_name: String = "Player"
## On a server with --guests, each profile is another guest, as for a second window on one machine.
@export var profile: String = ""
@export var spectator: bool = false
## The player's own things answer inputs at once.
@export var predict: bool = true
## Keys, and actions of the input map that have the names of Tumble's, steer the player.
@export var use_input: bool = true
@export var draw_world: bool = true
## Adds a camera that follows the player, and in 3D a sun and a sky.
@export var add_camera: bool = true
## Scenes to show in place of parts, characters and models: by their name, one of their tags, their mesh or their class.
@export var scenes: Dictionary[String, PackedScene] = {}
## For a flat world, which is shown in 2D unless this is 0.
@export var pixels_per_unit: float = 16.0

## Set either before it joins. Neither is exported, so that no secret is saved in a scene.
## With neither, it keeps a secret for each server in user://, and so is the same guest at each run.
var token: String = ""
var guest_secret: String = ""
## Every function of tumble_client.h, under its own name.
var connection: TumbleConnection = TumbleConnection.new()
## Null unless it draws.
var view: TumbleView

var workspace: TumbleInstance:
	get:
		return instance_of(connection.tumble_workspace())
var storage: TumbleInstance:
	get:
		return instance_of(connection.tumble_storage())
var player: TumbleInstance:
	get:
		return instance_of(connection.tumble_player())
var character: TumbleInstance:
	get:
		return instance_of(connection.tumble_character())

var _instances: Dictionary[int, TumbleInstance] = {}
var _answers: Dictionary[int, TumbleAnswer] = {}
var _is_open: bool = false
var _has_joined: bool = false
var _early_messages: Array[Array] = []
var _character_id: int = 0
var _character_state: String = ""
var _controls: TumbleControls = TumbleControls.new(connection)


# A paused game must still answer the server.
func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _ready() -> void:
	if address and not _is_open:
		join()


func _exit_tree() -> void:
	_leave_unless_moved.call_deferred()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		leave()


func _leave_unless_moved() -> void:
	if not is_inside_tree():
		leave()


## Leaves any server that it is on, and joins [member address].
func join() -> void:
	_forget_world()
	var role: int = TumbleConnection.SPECTATOR if spectator else TumbleConnection.PLAYER
	var options: Dictionary = {"role": role, "name": player_name}
	if token:
		options.token = token.strip_edges()
	if guest_secret or not (token or spectator):
		options.guest_secret = guest_secret if guest_secret else _kept_secret()
	connection.open(address, options)
	if predict and not spectator:
		connection.tumble_predict()
	_is_open = true


# A server's owner sees the secret, so no two servers get the same one.
func _kept_secret() -> String:
	var path: String = "user://tumble_guests/" + ("%s %s" % [address, profile]).sha256_text()
	if not FileAccess.file_exists(path):
		DirAccess.make_dir_recursive_absolute(path.get_base_dir())
		var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
		if not file:
			push_warning("Tumble cannot write %s, so the server will not know this guest again" % path)
			return ""
		file.store_string(connection.new_guest_secret())
		file.close()
	return FileAccess.get_file_as_string(path)


func leave() -> void:
	_is_open = false
	_forget_world()
	connection.open()


## What lies at that path in the workspace, such as "Mill/Crate#2"; or null.
func find(path: String) -> TumbleInstance:
	return instance_of(connection.tumble_find(connection.tumble_workspace(), path))


func get_players() -> Array[TumbleInstance]:
	var players: TumbleInstance = instance_of(connection.tumble_players())
	return players.get_children() if players else ([] as Array[TumbleInstance])


## Walks along the world's X and Z until it is set again. It adds to what the keys do.
func set_move(direction: Vector2, jump: bool = false) -> void:
	connection.tumble_set_input({"move": direction, "buttons": TumbleConnection.JUMP if jump else 0})


## Null, or the hit's instance, position, normal, distance, limb and material. The direction's length is the reach.
func raycast(origin: Vector3, direction: Vector3) -> Variant:
	var hit: Variant = connection.tumble_raycast(origin, direction)
	if hit:
		hit.instance = instance_of(hit.instance)
	return hit


## The same object each time for one id; null for 0.
func instance_of(id: int) -> TumbleInstance:
	if id and id not in _instances:
		_instances[id] = TumbleInstance.new(self, id)
	return _instances.get(id)


## Gives references their instances.
func import_value(value: Variant) -> Variant:
	if value is Vector2i:
		return instance_of(value.y << 32 | value.x & 0xffffffff)
	if value is Array:
		return value.map(import_value)
	if value is not Dictionary:
		return value
	var all: Dictionary = {}
	for key: Variant in value:
		all[import_value(key)] = import_value(value[key])
	return all


func expect_answer(number: int) -> TumbleAnswer:
	_answers[number] = TumbleAnswer.new()
	return _answers[number]


func _unhandled_input(event: InputEvent) -> void:
	if use_input and event.is_pressed():
		_controls.take(event)


# A release counts even if a Control has taken it, or the key would stay held.
func _input(event: InputEvent) -> void:
	if not event.is_pressed():
		_controls.take(event)


func _process(_delta: float) -> void:
	if not _is_open:
		return
	if use_input:
		_controls.take_input_map(get_viewport().gui_get_focus_owner(), get_tree().paused)
		_controls.take_camera(get_viewport())
	var now: float = Time.get_ticks_usec() * 1e-6
	var event: Variant = connection.tumble_poll(now)
	while event and _is_open:
		_dispatch(event.kind, event.instance, event.name, event.other)
		event = connection.tumble_poll(now)
	if not _is_open:
		return
	if connection.tumble_state() == TumbleConnection.CLOSED:
		_end_connection()
		return
	var is_new: bool = not _has_joined and connection.tumble_state() == TumbleConnection.JOINED
	if is_new:
		_show_world()
	if view:
		view.update()
	if is_new:
		_has_joined = true
		joined.emit()
	while _has_joined and _early_messages:
		_receive.callv(_early_messages.pop_front())
	if _has_joined and connection.tumble_character() != _character_id:
		_character_id = connection.tumble_character()
		if _character_id:
			character_added.emit(character)
	var own: Variant = connection.tumble_own_character()
	if own and own.state != _character_state:
		_character_state = own.state
		character_state_changed.emit(_character_state)


func _dispatch(kind: int, id: int, text: String, other: int) -> void:
	if view:
		view.notice(kind, id, text)
	match kind:
		TumbleConnection.EVENT_ADDED:
			if instance_added.has_connections():
				instance_added.emit(instance_of(id))
		TumbleConnection.EVENT_REMOVED:
			var instance: TumbleInstance = instance_of(id)
			instance.removed.emit()
			instance_removed.emit(instance)
			_instances.erase(id)
		TumbleConnection.EVENT_PROPERTY:
			instance_of(id).property_changed.emit(text)
			property_changed.emit(instance_of(id), text)
		TumbleConnection.EVENT_ATTRIBUTE:
			instance_of(id).attribute_changed.emit(text)
			attribute_changed.emit(instance_of(id), text)
		TumbleConnection.EVENT_REMOTE:
			if _has_joined:
				_receive(instance_of(id), import_value(connection.message()))
			else:
				_early_messages.append([instance_of(id), import_value(connection.message())])
		TumbleConnection.EVENT_ANSWER:
			_end_call(other, import_value(connection.message()), "")
		TumbleConnection.EVENT_CALL_FAILED:
			_end_call(other, [], text if text else "the call failed")
		TumbleConnection.EVENT_PRINT:
			print(text)
		TumbleConnection.EVENT_WARNING:
			push_warning(text)
		TumbleConnection.EVENT_ERROR:
			push_error(text)


func _receive(remote: TumbleInstance, values: Array) -> void:
	remote.received.emit(values)
	received.emit(remote, values)


func _end_call(number: int, values: Array, error: String) -> void:
	var answer: TumbleAnswer = _answers.get(number)
	_answers.erase(number)
	if answer:
		answer.values = values
		answer.error = error
		answer.ended.emit()


func _show_world() -> void:
	if draw_world and not view:
		view = TumbleView.new(self)
		add_child(view)


func _fail_calls() -> void:
	for number: int in _answers.keys():
		_end_call(number, [], "the connection was closed")


# Ids would name other things on the next server.
func _forget_world() -> void:
	for instance: TumbleInstance in _instances.values():
		instance.id = 0
	_instances.clear()
	_has_joined = false
	_early_messages.clear()
	_character_id = 0
	if view:
		view.queue_free()
	view = null
	_fail_calls()


func _end_connection() -> void:
	if connection.follow():
		_forget_world()
		return
	_is_open = false
	_fail_calls()
	if not closed.has_connections():
		push_warning("Tumble: " + connection.tumble_close_text())
	closed.emit(connection.tumble_close_reason(), connection.tumble_close_text())
