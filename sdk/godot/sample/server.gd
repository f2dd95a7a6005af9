extends Node3D
## The game's rules. It runs headless, with its origin 384,400 km out. An astronaut's entity is its player.

const ASTRONAUT := preload("res://astronaut.tscn")
const CRATE := preload("res://crate.tscn")
const DAMAGE := 25
const SHOT_TICKS := 20
const BURST_TICKS := 60

# Every move and shot uses up ticks, so that a client gains nothing by sending more of them.
var _walked_until: Dictionary[int, int] = {}
var _fired_until: Dictionary[int, int] = {}

@onready var worker: MoonWorker = $Worker
@onready var level: Level = $Level


func _ready() -> void:
	if OS.has_environment("MOON_GATEWAY"):
		worker.gateways = OS.get_environment("MOON_GATEWAY")
	worker.open()
	for i in 12:
		var crate: RigidBody3D = CRATE.instantiate()
		crate.freeze = false # on a client it stays frozen, and the addon moves it
		crate.position = Vector3(7 if i % 2 else -7, 0.7 + 1.3 * (i >> 2), 3 if i & 2 else -3)
		add_child(crate)
		worker.publish(crate, MoonSchema.Kind.CRATE)


func _on_player_joined(player: int, _event: Dictionary) -> void:
	var astronaut: Astronaut = ASTRONAUT.instantiate()
	add_child(astronaut)
	worker.publish(astronaut, MoonSchema.Kind.ASTRONAUT, player)
	worker.set_avatar(player, player)
	worker.set_frags_field(player, 0)
	_respawn(player)


func _on_player_left(player: int, _event: Dictionary) -> void:
	worker.get_node_of(player).free()
	_walked_until.erase(player)
	_fired_until.erase(player)


func _on_move(player: int, move: MoonSchema.MoveInput, _event: Dictionary) -> void:
	if _spend(_walked_until, player, 1):
		worker.get_node_of(player).walk(move)


func _on_fire(player: int, fire: MoonSchema.FireInput, event: Dictionary) -> void:
	if _spend(_fired_until, player, SHOT_TICKS):
		var from := worker.get_node_of(player).position
		var shot := var_to_bytes([from, fire.yaw])
		worker.rewind(event, {center = from, radius_m = Level.RANGE, kinds = [MoonSchema.Kind.ASTRONAUT], data = shot})


# The others stand where the shooter saw them.
func _on_rewound(player: int, seen: Array, event: Dictionary) -> void:
	if not worker.holds(player):
		return
	var shot: Array = bytes_to_var(event.data)
	var from: Vector3 = shot[0] + Astronaut.MUZZLE
	var forward := Astronaut.forward(shot[1])
	var solid := level.trace(from, shot[1])
	var beam := MoonSchema.BeamEvent.new(shot[1], solid.length)
	for other: Dictionary in seen:
		if other.id == player or not other.held:
			continue
		var chest: Vector3 = other.transform.origin + Astronaut.MUZZLE
		var hit := Geometry3D.segment_intersects_sphere(from, from + forward * beam.length, chest, Astronaut.RADIUS)
		if hit:
			beam.length = from.distance_to(hit[0])
			beam.victim = other.id
	worker.emit_beam_event(beam, {target = Ambit.Target.VIEWERS, id = player})
	if beam.victim:
		_hurt(beam.victim, player)
	elif solid.get("collider") is RigidBody3D:
		solid.collider.apply_impulse(forward * 4 + Vector3.UP * 2, solid.position - solid.collider.position)


func _hurt(victim: int, shooter: int) -> void:
	var health := worker.get_health_field(victim) - DAMAGE
	if health > 0:
		worker.set_health_field(victim, health)
	else:
		worker.set_frags_field(shooter, worker.get_frags_field(shooter) + 1)
		_respawn(victim)


func _respawn(player: int) -> void:
	worker.get_node_of(player).position = Vector3(randf_range(-3, 3), 0, 7 if player % 2 else -7)
	worker.teleport(player)
	worker.set_health_field(player, 100)


func _spend(used_until: Dictionary[int, int], player: int, ticks: int) -> bool:
	@warning_ignore("integer_division")
	var now := Time.get_ticks_msec() * Engine.physics_ticks_per_second / 1000
	var start := maxi(used_until.get(player, 0), now - BURST_TICKS)
	if start > now:
		return false
	used_until[player] = start + ticks
	return true
