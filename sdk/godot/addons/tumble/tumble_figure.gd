class_name TumbleFigure
extends Node
## A character that no scene stands for: the limbs of its rig, or else a capsule.

const _COLOR: Color = Color("3d6fd0")

var instance: TumbleInstance

var _connection: TumbleConnection
var _pixels: float
var _shown: Array = []


func _init(character: TumbleInstance, connection: TumbleConnection, pixels: float) -> void:
	instance = character
	_connection = connection
	_pixels = pixels


func move(pose: Transform3D) -> void:
	var limbs: Array = _limbs(pose)
	var looks: Array = limbs.map(func(limb: Dictionary) -> Array: return [limb.shape, limb.size, limb.color])
	if looks != _shown:
		_shown = looks
		for child: Node in get_children():
			child.free()
		for limb: Dictionary in limbs:
			add_child(_node_for(limb))
	for i: int in limbs.size():
		var size: Vector3 = TumbleShapes.fit(limbs[i].shape, limbs[i].size)
		var at: Transform3D = limbs[i].pose
		if _pixels:
			var up: Vector2 = Vector2(at.basis.y.x, -at.basis.y.y).normalized()
			var origin: Vector2 = Vector2(at.origin.x, -at.origin.y)
			get_child(i).z_index = TumbleShapes.layer_of(pose.origin.z) + 1
			get_child(i).transform = Transform2D(up.orthogonal() * size.x * _pixels, up * size.y * _pixels, origin * _pixels)
		else:
			get_child(i).transform = at.scaled_local(size)


# A ragdoll's limbs are parts, which the view draws.
func _limbs(pose: Transform3D) -> Array:
	if instance.get_property("ragdollBody"):
		return []
	var limbs: Array = _connection.tumble_limbs(instance.id)
	if limbs:
		return limbs
	var width: float = 2.0 * instance.get_property("radius")
	var size: Vector3 = Vector3(width, instance.get_property("height"), width)
	return [{"shape": "capsule", "size": size, "pose": pose, "color": _COLOR.to_rgba32() >> 8}]


func _node_for(limb: Dictionary) -> Node:
	var size: Vector3 = TumbleShapes.fit(limb.shape, limb.size)
	var mesh: Mesh = TumbleShapes.solid(limb.shape, size.y / size.x if limb.shape == "capsule" else 1.0)
	var color: Color = Color.hex(limb.color << 8 | 0xff)
	if _pixels:
		var flat: MeshInstance2D = MeshInstance2D.new()
		flat.mesh = TumbleShapes.flattened(mesh)
		flat.modulate = color
		return flat
	var node: MeshInstance3D = MeshInstance3D.new()
	node.mesh = mesh
	node.material_override = StandardMaterial3D.new()
	node.material_override.albedo_color = color
	return node
