class_name TumbleInstance
extends RefCounted
## One thing in the client's copy of the world. Once it is gone, it has no name and no values.

signal removed
signal property_changed(property: String)
signal attribute_changed(attribute: String)
## Of a RemoteEvent.
signal received(values: Array)

const _MAX_DEPTH: int = 32
const _REFUSAL: String = (
	"a call takes a joined player, a RemoteFunction, and at most 4,096 bytes of finite values that a message can hold"
)
const _SENT_AS_THEY_ARE: Array[Variant.Type] = [
	TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING, TYPE_STRING_NAME, TYPE_VECTOR3, TYPE_TRANSFORM3D, TYPE_COLOR,
	TYPE_PACKED_BYTE_ARRAY,
]

var id: int

var name: String:
	get:
		return _connection.tumble_name(id)
var type: String:
	get:
		return _connection.tumble_class(id)
var path: String:
	get:
		return _connection.path(id)
var parent: TumbleInstance:
	get:
		return _client.instance_of(_connection.tumble_parent(id))
## Of a part or character: predicted, or else interpolated.
var transform: Transform3D:
	get:
		var pose: Variant = _connection.tumble_pose(id)
		return Transform3D.IDENTITY if pose == null else pose
var position: Vector3:
	get:
		return transform.origin
var is_predicted: bool:
	get:
		return _connection.tumble_is_predicted(id) != 0

var _client: TumbleClient
var _connection: TumbleConnection


func _init(client: TumbleClient, own_id: int) -> void:
	_client = client
	_connection = client.connection
	id = own_id


func _to_string() -> String:
	return "<%s %s>" % [type, name]


func is_a(base: String) -> bool:
	return _connection.tumble_is_a(id, base) != 0


func find(below: String) -> TumbleInstance:
	return _client.instance_of(_connection.tumble_find(id, below))


## In no particular order.
func get_children() -> Array[TumbleInstance]:
	var all: Array[TumbleInstance] = []
	var child: int = _connection.tumble_first_child(id)
	while child:
		all.append(_client.instance_of(child))
		child = _connection.tumble_next_sibling(child)
	return all


func get_property(property: String) -> Variant:
	return _client.import_value(_connection.tumble_property(id, property))


func get_attribute(attribute: String) -> Variant:
	return _client.import_value(_connection.tumble_attribute(id, attribute))


## Through a RemoteEvent. False if it cannot be sent, as by a spectator or beyond 4,096 bytes.
func send(values: Array = []) -> bool:
	return _connection.tumble_send(id, _export_value(values, 0)) == 1


## Calls a RemoteFunction: [code]var answer := await shop.invoke(["hat"])[/code]
func invoke(values: Array = []) -> TumbleAnswer:
	var number: Variant = _connection.tumble_call(id, _export_value(values, 0))
	if not number:
		var refusal: TumbleAnswer = TumbleAnswer.new()
		refusal.error = _REFUSAL
		return refusal
	var answer: TumbleAnswer = _client.expect_answer(number)
	await answer.ended
	return answer


# What cannot be sent becomes NAN, which the connection refuses. A game's own Vector2i would pass for a reference.
static func _export_value(value: Variant, depth: int) -> Variant:
	if typeof(value) in _SENT_AS_THEY_ARE:
		return value
	if value is TumbleInstance:
		return Vector2i(value.id << 32 >> 32, value.id >> 32)
	if value is Vector2 or value is Vector2i or value is Vector3i:
		return Vector3(value.x, value.y, value.z if value is Vector3i else 0)
	if typeof(value) >= TYPE_ARRAY and depth < _MAX_DEPTH:  # The packed arrays follow it.
		return Array(value).map(func(item: Variant) -> Variant: return _export_value(item, depth + 1))
	if value is not Dictionary or depth >= _MAX_DEPTH:
		push_warning("Tumble: this %s cannot be sent" % type_string(typeof(value)))
		return NAN
	var all: Dictionary = {}
	for key: Variant in value:
		all[_export_value(key, depth + 1)] = _export_value(value[key], depth + 1)
	return all
