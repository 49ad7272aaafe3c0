class_name TumbleView
extends Node
## The world as nodes. Plain parts are drawn through MultiMeshes, and the rest as a node each.
##
## A game's scene is given its TumbleInstance, if its root has a property called "instance".

const _LOOKS: PackedStringArray = [
	"name", "tags", "mesh", "shape", "size", "color", "transparency", "water", "anchored", "radius", "height",
	"rigged", "collisionMesh", "collisionData", "heights", "resolution", "primaryPart",
]
const _DEFAULT_COLOR: Color = Color("a3a2a5")
const _WATER: Color = Color("2e9bd6a6")
const _GRASS: Color = Color("5c9440")

## 0 in 3D.
var pixels: float

var _client: TumbleClient
var _connection: TumbleConnection
var _changed: Dictionary[int, bool] = {}
var _nodes: Dictionary[int, Node] = {}
var _batch_numbers: Dictionary[String, int] = {}
var _batches: Array[MultiMesh] = []
var _waiting_for_meshes: Dictionary[int, bool] = {}


func _init(client: TumbleClient) -> void:
	name = "World"
	process_mode = PROCESS_MODE_PAUSABLE
	_client = client
	_connection = client.connection
	pixels = client.pixels_per_unit if client.workspace.get_property("dimensions") == 2 else 0.0
	_note_subtree(_connection.tumble_workspace())
	if client.add_camera:
		add_child(TumbleCamera.new(client, pixels))


## Null unless it has a node of its own.
func node_of(instance: TumbleInstance) -> Node:
	return _nodes.get(instance.id)


func notice(kind: int, id: int, text: String) -> void:
	match kind:
		TumbleConnection.EVENT_ADDED, TumbleConnection.EVENT_REMOVED, TumbleConnection.EVENT_PLACED:
			_changed[id] = true
		TumbleConnection.EVENT_PARENT:
			_note_subtree(id)
		TumbleConnection.EVENT_PROPERTY:
			if text in _LOOKS:
				_note_subtree(id)
		TumbleConnection.EVENT_MESH:
			_changed.merge(_waiting_for_meshes)
			_waiting_for_meshes.clear()


func update() -> void:
	for id: int in _changed:
		_renew(id)
	_changed.clear()
	var buffers: Dictionary = _connection.batch_update(pixels)
	for number: int in buffers:
		var buffer: PackedFloat32Array = buffers[number]
		var count: int = roundi(buffer.size() / (12.0 if pixels else 16.0))
		if _batches[number].instance_count != count:
			_batches[number].instance_count = count
		if count:
			_batches[number].buffer = buffer
	for id: int in _nodes:
		_move(id, _nodes[id])


func _note_subtree(id: int) -> void:
	_changed[id] = true
	var child: int = _connection.tumble_first_child(id)
	while child:
		_note_subtree(child)
		child = _connection.tumble_next_sibling(child)


func _scene_of(id: int) -> PackedScene:
	if _client.scenes.is_empty():
		return null
	var type: String = _connection.tumble_class(id)
	# A character has the name that its player chose.
	var keys: Array = [null if type == "Character" else _connection.tumble_name(id), _connection.tumble_property(id, "mesh")]
	var tags: Variant = _connection.tumble_property(id, "tags")
	for key: Variant in keys + Array(tags if tags else []) + [type]:
		if key and key in _client.scenes:
			return _client.scenes[key]
	return null


# What lies in a Model that a scene stands for is not drawn by itself.
func _is_shown(id: int) -> bool:
	var above: int = _connection.tumble_parent(id)
	while above and above != _connection.tumble_workspace():
		if _connection.tumble_is_a(above, "Model") and _scene_of(above) and _anchor_of(above):
			return false
		above = _connection.tumble_parent(above)
	return above != 0


# The part or character whose pose it has; or 0.
func _anchor_of(id: int) -> int:
	if not _connection.tumble_is_a(id, "Model") or _connection.tumble_pose(id) != null:
		return id if _connection.tumble_pose(id) != null else 0
	var primary: Variant = _client.instance_of(id).get_property("primaryPart")
	if not primary and _connection.tumble_is_a(id, "Tool"):
		primary = _client.instance_of(id).get_property("handle")
		primary = primary if primary else _client.instance_of(id).find("Handle")
	return primary.id if primary else 0


# A scene's node stays as long as the same scene stands for the instance.
func _renew(id: int) -> void:
	_connection.batch_remove(id)
	var is_shown: bool = _is_shown(id) and _anchor_of(id) != 0
	var scene: PackedScene = _scene_of(id) if is_shown else null
	if id in _nodes:
		if scene and is_same(_nodes[id].get_meta("tumble_scene", false), scene):
			return
		_nodes[id].queue_free()
		_nodes.erase(id)
	if scene:
		_add_node(id, scene.instantiate()).set_meta("tumble_scene", scene)
	elif is_shown and _connection.tumble_is_a(id, "Character"):
		_add_node(id, TumbleFigure.new(_client.instance_of(id), _connection, pixels))
	elif is_shown and _connection.tumble_is_a(id, "Part"):
		_add_part(id)


func _add_node(id: int, node: Node) -> Node:
	_nodes[id] = node
	node.name = (_connection.tumble_name(id) as String).validate_node_name()
	if "instance" in node:
		node.instance = _client.instance_of(id)
	_move(id, node)
	add_child(node, true)
	return node


func _move(id: int, node: Node) -> void:
	var pose: Variant = _connection.tumble_pose(_anchor_of(id))
	if pose == null:
		return
	if node is TumbleFigure:
		node.move(pose)
	elif node is Node3D:
		node.transform = (pose as Transform3D).scaled_local(node.scale)
	elif node is Node2D:
		node.position = Vector2(pose.origin.x, -pose.origin.y) * pixels
		node.z_index = TumbleShapes.layer_of(pose.origin.z) + 1
		node.rotation = 0.0 if _connection.tumble_is_a(id, "Character") else atan2(-pose.basis.x.y, pose.basis.x.x)


func _color_of(id: int) -> Color:
	var color: Color = _connection.tumble_property(id, "color")
	if color.is_equal_approx(_DEFAULT_COLOR) and _connection.tumble_property(id, "water"):
		color = _WATER
	elif color.is_equal_approx(_DEFAULT_COLOR) and _connection.tumble_is_a(id, "Terrain"):
		color = _GRASS
	color.a *= 1.0 - _connection.tumble_property(id, "transparency")
	return color


func _add_part(id: int) -> void:
	var color: Color = _color_of(id)
	if color.a <= 0:
		return
	var shape: String = _connection.tumble_property(id, "shape")
	var size: Vector3 = _connection.tumble_property(id, "size")
	var fitted: Vector3 = TumbleShapes.fit(shape, size)
	var slenderness: float = snappedf(fitted.y / fitted.x, 0.25) if shape == "capsule" else 1.0
	var key: String = "%s %s" % [shape, slenderness]
	var make: Callable = TumbleShapes.solid.bind(shape, slenderness)
	var file: Variant = _connection.tumble_property(id, "collisionMesh")
	if _connection.tumble_is_a(id, "Terrain"):
		key = "terrain %d" % id
		make = _ground_of.bind(id, size.y)
		fitted = Vector3(size.x, 1, size.z)
	elif file:
		key = "mesh %s %s" % [file, _connection.tumble_property(id, "collisionData")]
		var triangles: Variant = true if _has_batch(key, id, color) else _connection.triangles(id)
		if not triangles:
			_waiting_for_meshes[id] = true
			return
		make = TumbleShapes.faceted.bind(triangles)
		fitted = size
	var is_stale: bool = key.begins_with("terrain")
	if not _has_batch(key, id, color):
		_batch_numbers[_batch_key(key, id, color)] = _add_batch(color.a < 1, _layer_of(id))
		is_stale = true
	var number: int = _batch_numbers[_batch_key(key, id, color)]
	if is_stale:
		_batches[number].mesh = TumbleShapes.flattened(make.call()) if pixels else make.call()
	_connection.batch_put(id, number, fitted, color)


func _ground_of(id: int, depth: float) -> Mesh:
	var heights: PackedFloat32Array = _connection.tumble_property(id, "heights")
	var resolution: int = _connection.tumble_property(id, "resolution")
	return TumbleShapes.ground_outline(heights, resolution, -depth) if pixels else TumbleShapes.ground(heights, resolution)


# Anchored parts are kept apart, so that they are not sent to the GPU again whenever a loose one moves.
func _batch_key(key: String, id: int, color: Color) -> String:
	return "%s %s %s %d" % [key, _connection.tumble_property(id, "anchored"), color.a < 1, _layer_of(id)]


func _layer_of(id: int) -> int:
	return TumbleShapes.layer_of(_connection.tumble_pose(id).origin.z) if pixels else 0


func _has_batch(key: String, id: int, color: Color) -> bool:
	return _batch_key(key, id, color) in _batch_numbers


func _add_batch(is_clear: bool, layer: int) -> int:
	var batch: MultiMesh = MultiMesh.new()
	batch.transform_format = MultiMesh.TRANSFORM_2D if pixels else MultiMesh.TRANSFORM_3D
	batch.use_colors = true
	var node: Node = MultiMeshInstance2D.new() if pixels else MultiMeshInstance3D.new()
	node.multimesh = batch
	if pixels:
		node.z_index = layer + (2 if is_clear else 0)
	else:
		var material: StandardMaterial3D = StandardMaterial3D.new()
		material.vertex_color_use_as_albedo = true
		material.vertex_color_is_srgb = true
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA if is_clear else BaseMaterial3D.TRANSPARENCY_DISABLED
		node.material_override = material
	add_child(node)
	_batches.append(batch)
	return _batches.size() - 1
