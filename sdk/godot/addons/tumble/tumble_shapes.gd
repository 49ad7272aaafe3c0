class_name TumbleShapes
extends RefCounted
## Meshes for Tumble's shapes. Each fills a unit cube, or in 2D a unit square.


## What a part of that shape really fills.
static func fit(shape: String, size: Vector3) -> Vector3:
	var across: float = minf(size.x, size.z)
	match shape:
		"sphere":
			return Vector3.ONE * size.x
		"capsule":
			return Vector3(minf(across, size.y), size.y, minf(across, size.y))
		"cylinder", "cone":
			return Vector3(across, size.y, across)
	return size


## In 2D, the first of three z_index values for that depth: for solid parts, for nodes, and for clear parts such as water.
static func layer_of(z: float) -> int:
	return 3 * clampi(roundi(10 * z), -1300, 1300)


## [param slenderness] is a capsule's height over its width.
static func solid(shape: String, slenderness: float = 1.0) -> Mesh:
	var made: PrimitiveMesh
	var change: Basis = Basis.IDENTITY
	match shape:
		"sphere", "capsule":
			made = CapsuleMesh.new()
			made.radial_segments = 20
			made.rings = 5
			made.height = slenderness
			made.radius = 0.5
			change = Basis.from_scale(Vector3(1, 1 / slenderness, 1))
		"cylinder", "cone":
			made = CylinderMesh.new()
			made.radial_segments = 24
			made.rings = 0
			made.height = 1
			made.top_radius = 0.5 if shape == "cylinder" else 0.0
		"wedge":
			made = PrismMesh.new()
			made.left_to_right = 1
			change = Basis(Vector3.UP, -PI / 2)
		_:
			made = BoxMesh.new()
	var arrays: Array = made.get_mesh_arrays()
	arrays[Mesh.ARRAY_VERTEX] = Transform3D(change) * (arrays[Mesh.ARRAY_VERTEX] as PackedVector3Array)
	arrays[Mesh.ARRAY_NORMAL] = (
		Transform3D(change.inverse().transposed()) * (arrays[Mesh.ARRAY_NORMAL] as PackedVector3Array)
	)
	return _mesh_of(arrays)


## From three coordinates for each corner.
static func faceted(coordinates: PackedFloat32Array) -> Mesh:
	var tool: SurfaceTool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_smooth_group(-1)
	for corner: Vector3 in coordinates.to_byte_array().to_vector3_array():
		tool.add_vertex(corner)
	tool.generate_normals()
	return tool.commit()


## It is 1 wide and deep, with its heights as they are.
static func ground(heights: PackedFloat32Array, resolution: int) -> Mesh:
	var side: int = resolution if heights else 2
	var tool: SurfaceTool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	for z: int in side:
		for x: int in side:
			var at: int = z * side + x
			tool.add_vertex(Vector3(x / (side - 1.0) - 0.5, heights[at] if heights else 0.0, z / (side - 1.0) - 0.5))
			if x and z:
				for corner: int in [at - side - 1, at - side, at - 1, at - side, at, at - 1]:
					tool.add_index(corner)
	tool.generate_normals()
	return tool.commit()


## In 2D, the line along its middle, filled down to [param bottom].
static func ground_outline(heights: PackedFloat32Array, resolution: int, bottom: float) -> Mesh:
	var side: int = resolution if heights else 2
	var points: PackedVector3Array = []
	for x: int in side:
		var along: float = x / (side - 1.0) - 0.5
		points.append(Vector3(along, heights[(side >> 1) * side + x] if heights else 0.0, 0))
		points.append(Vector3(along, bottom, 0))
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = points
	return _mesh_of(arrays, Mesh.PRIMITIVE_TRIANGLE_STRIP)


## As it looks along Z.
static func flattened(mesh: Mesh) -> Mesh:
	var given: Array = mesh.surface_get_arrays(0)
	var points: PackedVector2Array = []
	for point: Vector3 in given[Mesh.ARRAY_VERTEX]:
		points.append(Vector2(point.x, point.y))
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = points
	arrays[Mesh.ARRAY_INDEX] = given[Mesh.ARRAY_INDEX]
	return _mesh_of(arrays, mesh.surface_get_primitive_type(0))


static func _mesh_of(arrays: Array, primitive: Mesh.PrimitiveType = Mesh.PRIMITIVE_TRIANGLES) -> Mesh:
	var mesh: ArrayMesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(primitive, arrays)
	return mesh
