class_name Level
extends StaticBody3D
## The ground and the rocks, which the server and the clients each build for themselves.

const HALF := 22.0
const RANGE := 80.0
const SOLID := 1 | 4 # the layers of the level and the crates


func _ready() -> void:
	_add_block(Vector3(0, -1, 0), Vector3(600, 2, 600), Color(0.42, 0.42, 0.45))
	for side in 4:
		var turn := Basis(Vector3.UP, side * PI / 2)
		_add_block(turn * Vector3(0, 0.75, HALF), (turn * Vector3(2 * HALF, 1.5, 1)).abs(), Color(0.3, 0.31, 0.36))
		_add_block(turn * Vector3(12, 1.5, 12), Vector3(3, 3, 3), Color(0.55, 0.55, 0.6))


## What a beam hits of the level and the crates, if anything, and the beam's `length`.
func trace(from: Vector3, yaw: float) -> Dictionary:
	var to := from + Astronaut.forward(yaw) * RANGE
	var hit := get_world_3d().direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, SOLID))
	hit.length = from.distance_to(hit.get("position", to))
	return hit


func _add_block(at: Vector3, size: Vector3, color: Color) -> void:
	var shape := CollisionShape3D.new()
	shape.position = at
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	var block := MeshInstance3D.new()
	block.mesh = BoxMesh.new()
	block.mesh.size = size
	block.material_override = StandardMaterial3D.new()
	block.material_override.albedo_color = color
	shape.add_child(block)
	add_child(shape)
