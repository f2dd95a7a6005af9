class_name AmbitWorker
extends AmbitNode
## Publishes a server's nodes as entities, and brings it its players' input.
##
## It emits its signals at the start of each physics tick, and commits the nodes' global transforms at the end.
## [code]ambit generate --language gdscript[/code] writes a subclass with typed methods and signals.
## An [code]event[/code] has the members of ambit_worker_event_t. An [code]in_world[/code] of "" is [member world].

@warning_ignore_start("unused_signal") # most are emitted through _SIGNALS
signal linked(gateway: String)
signal unlinked(gateway: String, event: Dictionary)
signal rejected(entity: int, event: Dictionary)
signal player_joined(player: int, event: Dictionary)
signal player_lost(player: int, event: Dictionary)
signal player_resumed(player: int, event: Dictionary)
signal player_left(player: int, event: Dictionary) ## Free its avatar, [code]event.entity[/code].
signal player_departed(player: int, event: Dictionary)
signal player_arrived(player: int, event: Dictionary)
signal move_answered(player: int, event: Dictionary)
signal input_received(player: int, event: Dictionary)
signal message_received(player: int, event: Dictionary)
signal invalid_received(player: int, event: Dictionary)
signal rewound(player: int, entities: Array, event: Dictionary)
signal handover_due(entity: int, event: Dictionary)
signal entity_departed(entity: int, event: Dictionary) ## Free the nodes of [code]event.family[/code].
signal entity_arrived(entity: int, event: Dictionary) ## Make nodes for [code]event.family[/code], and adopt them.
signal token_received(token: String, event: Dictionary)
signal retired

const _SIGNALS: Dictionary[int, Array] = {
	Ambit.WorkerEventType.UNLINKED: [&"unlinked", "peer"],
	Ambit.WorkerEventType.REJECTED: [&"rejected", "entity"],
	Ambit.WorkerEventType.PLAYER_JOINED: [&"player_joined", "player"],
	Ambit.WorkerEventType.PLAYER_LOST: [&"player_lost", "player"],
	Ambit.WorkerEventType.PLAYER_RESUMED: [&"player_resumed", "player"],
	Ambit.WorkerEventType.PLAYER_LEFT: [&"player_left", "player"],
	Ambit.WorkerEventType.PLAYER_DEPARTED: [&"player_departed", "player"],
	Ambit.WorkerEventType.PLAYER_ARRIVED: [&"player_arrived", "player"],
	Ambit.WorkerEventType.MOVE_RESULT: [&"move_answered", "player"],
	Ambit.WorkerEventType.INPUT: [&"input_received", "player"],
	Ambit.WorkerEventType.MESSAGE: [&"message_received", "player"],
	Ambit.WorkerEventType.INVALID: [&"invalid_received", "player"],
	Ambit.WorkerEventType.HANDOVER_DUE: [&"handover_due", "entity"],
	Ambit.WorkerEventType.ENTITY_DEPARTED: [&"entity_departed", "entity"],
	Ambit.WorkerEventType.ENTITY_ARRIVED: [&"entity_arrived", "entity"],
}
const _MAX_LAG_NS := 100_000_000
const _SMOOTHING := 1.0 / 64

@export var open_when_ready := true
@export var gateways := "127.0.0.1:7401" ## HOST:PORT, with commas.
## Uses the secret of --dev. Otherwise it is read from AMBIT_AUTH_WORKER_SECRET, so that no scene holds it.
@export var dev_secret := false
@export var worker_name := "" ## Unique in the fleet. "" makes one up.
@export var world := "default"
@export var rotation_kind := Ambit.Rotation.YAW ## It must be the gateways' world.rotation.
@export var profile := Ambit.Profile.ANY

@export_group("Origin", "origin_")
@export var origin_x := 0.0 ## With y and z, the absolute position of Godot's zero. Set it before opening.
@export var origin_y := 0.0
@export var origin_z := 0.0

@export_group("Players")
@export var game_decides_joins := false
@export var game_marks_inputs := false
@export var seat_grace_s := 30.0
@export var max_rewind_s := 0.0 ## 0 keeps no history, so nothing can be rewound.
@export var max_chord_s := 0.4

@export_group("Fleet")
@export var area := AABB() ## What this worker simulates. An empty one is no area.
@export var hand_over_by_area := true
@export var hysteresis_m := 4.0
@export var lookup_period_s := 1.0
@export var max_queued_bytes := 33554432
@export var event_history_s := 60.0
@export var event_history_bytes := 33554432

var _nodes: Dictionary[int, Node3D] = {}
# Workers share no counter, so each starts at random, far above the ids that a game picks.
var _last_id := (Crypto.new().generate_random_bytes(8).decode_u64(0) & ((1 << 61) - 1)) | (1 << 61)
var _commit_ns := 0
var _commit_frame := -1
var _lag_ns := 0


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			get_tree().physics_frame.connect(poll)
		NOTIFICATION_EXIT_TREE:
			get_tree().physics_frame.disconnect(poll)
		NOTIFICATION_READY:
			process_mode = PROCESS_MODE_ALWAYS
			process_physics_priority = 1000
			set_physics_process(true)
			if open_when_ready and not _is_open:
				open()
		NOTIFICATION_PHYSICS_PROCESS:
			if _is_open:
				commit(_tick_time_ns())


## Succeeds whether or not a gateway is there yet. It reads the inspector's settings.
func open(secret := "") -> int:
	var options := _settings([
		"gateways", "world", "profile", "game_decides_joins", "game_marks_inputs", "seat_grace_s", "max_rewind_s",
		"max_chord_s", "hand_over_by_area", "hysteresis_m", "lookup_period_s", "max_queued_bytes",
		"event_history_s", "event_history_bytes",
	])
	options.rotation = rotation_kind
	if worker_name:
		options.name = worker_name
	if secret or dev_secret:
		options.secret = secret if secret else _or(_invoke("dev_secret"), "")
	return _open("open_worker", [options, area as Variant if area.has_surface() else null])


## Freeing the node closes it too. Gateways keep its entities for their worker_grace.
func close() -> void:
	_nodes.clear()
	_commit_ns = 0
	_close()


## Reads the links and emits the signals. The node calls it in every physics tick.
func poll() -> void:
	if _is_open:
		_invoke("worker_poll")
	while _is_open:
		var event: Variant = _invoke("worker_next_event")
		if event is not Dictionary:
			break
		_handle(event)


## Publishes the nodes and every other change. The node calls it in every physics tick.
func commit(time_ns := 0) -> int:
	for entity: int in _or(_invoke("worker_publish"), []):
		_nodes.erase(entity)
	return _invoke("worker_commit", [time_ns])


func flush(timeout_ms: int) -> int:
	return _invoke("worker_flush", [timeout_ms])


func get_origin() -> PackedFloat64Array:
	return [origin_x, origin_y, origin_z]


func get_time_ns() -> int:
	return _invoke("worker_time_ns")


func get_status() -> Dictionary:
	return _or(_invoke("worker_get_status"), {})


## Empty before the first link.
func get_terms(in_world := "") -> Dictionary:
	return _or(_invoke("worker_get_terms", [in_world]), {})


func get_worker_name() -> String:
	return _or(_invoke("worker_name"), "")


func set_secret(secret: String) -> int:
	return _invoke("worker_set_secret", [secret])


## Serves one more world, or changes one's area: an AABB, or six absolute numbers.
func declare(world_name: String, its_area: Variant = null) -> int:
	return _invoke("worker_declare", [world_name, its_area])


## [param rules] has members of ambit_kind_rules_t, such as [code]{range_m = 40, needs_sight = true}[/code].
func set_kind_rules(kinds: Array, rules: Dictionary, in_world := "") -> int:
	return _invoke("worker_set_kind_rules", [in_world, kinds, rules])


# Entities


## Makes an entity that follows a node, which must be in the tree. Freeing the node destroys the entity.
## Returns the entity, or 0 if that failed. An [param entity] of 0 picks an id.
func publish(node: Node3D, kind: int, entity := 0, in_world := "") -> int:
	if not node or not node.is_inside_tree():
		_fail(Ambit.ErrorCode.EINVAL, "publish: add the node to the tree first")
		return 0
	if not entity:
		_last_id += 1
		entity = _last_id
	if entity in _nodes and not get_node_of(entity) and holds(entity):
		destroy(entity) # its last node was freed in this tick
	if spawn(entity, kind, node.global_transform, in_world) or adopt(node, entity):
		return 0
	return entity


## Has an entity that this worker holds follow a node. Call it again to change the eye height of a LOOK rotation.
func adopt(node: Node3D, entity: int, eye_height_m := 0.0) -> int:
	var error: int = _invoke("worker_track", [entity, node, eye_height_m])
	if not error:
		_nodes[entity] = node
		node.set_meta(&"ambit_entity", entity)
	return error


## Null unless the entity has one.
func get_node_of(entity: int) -> Node3D:
	return _nodes[entity] if is_instance_valid(_nodes.get(entity)) else null


## The entity of a published node, or of a node within one; or 0.
static func entity_of(node: Node) -> int:
	return AmbitClient.entity_of(node)


## Clients draw the next change of the entity's node as a jump, and not as travel.
func teleport(entity: int) -> int:
	return _invoke("worker_mark_teleport", [entity])


## Makes an entity without a node.
func spawn(entity: int, kind: int, transform: Transform3D, in_world := "") -> int:
	return _invoke("worker_spawn", [in_world, entity, kind, transform])


## Moves an entity that has no node. A child's transform is relative to its parent.
func move(entity: int, transform: Transform3D, teleports := false) -> int:
	return _invoke("worker_move", [entity, transform, teleports])


## Destroys the entity and its descendants, and leaves their nodes alone.
func destroy(entity: int) -> int:
	_forget(entity)
	return _invoke("worker_destroy", [entity])


func holds(entity: int) -> bool:
	return _invoke("worker_holds", [entity]) == 1


## Empty unless this worker holds it.
func get_entity(entity: int) -> Dictionary:
	return _or(_invoke("worker_get_entity", [entity]), {})


func set_kind(entity: int, kind: int) -> int:
	return _invoke("worker_set_kind", [entity, kind])


func set_flags(entity: int, flags: int) -> int:
	return _invoke("worker_set_flags", [entity, flags])


func set_entity_owner(entity: int, player: int) -> int:
	return _invoke("worker_set_owner", [entity, player])


## The entity stays where it is. 0 is no parent. The nodes need not be related.
func set_entity_parent(entity: int, parent: int) -> int:
	return _invoke("worker_set_parent", [entity, parent])


func set_range(entity: int, range_m: float) -> int:
	return _invoke("worker_set_range", [entity, range_m])


func set_global(entity: int, is_global: bool) -> int:
	return _invoke("worker_set_global", [entity, is_global])


func set_priority(entity: int, priority: float) -> int:
	return _invoke("worker_set_priority", [entity, priority])


func set_only_groups(entity: int, groups: PackedInt64Array) -> int:
	return _invoke("worker_set_only_groups", [entity, groups])


func set_hidden_groups(entity: int, groups: PackedInt64Array) -> int:
	return _invoke("worker_set_hidden_groups", [entity, groups])


## The group that holds one player and nobody else.
func own_group(player: int) -> int:
	return _native.call(&"own_group", player) if _native else _invoke("own_group")


func set_team(entity: int, team: int, is_lookout := false) -> int:
	return _invoke("worker_set_team", [entity, team, is_lookout])


func set_field(entity: int, index: int, value: PackedByteArray, audience := Ambit.Audience.EVERYONE, group := 0) -> int:
	return _invoke("worker_set_field", [entity, index, value, audience, group])


func set_sampled(
	entity: int, index: int, value: PackedByteArray, audience := Ambit.Audience.EVERYONE, group := 0
) -> int:
	return _invoke("worker_set_sampled", [entity, index, value, audience, group])


func remove_field(entity: int, index: int) -> int:
	return _invoke("worker_remove_field", [entity, index])


func get_field(entity: int, index: int) -> PackedByteArray:
	return _or(_invoke("worker_get_field", [entity, index]), PackedByteArray())


## [param to] has members of ambit_emission_t, such as [code]{target = Ambit.Target.PLAYER, id = 7}[/code].
func emit_event(kind: int, data: PackedByteArray, to := {}) -> int:
	return _invoke("worker_emit", [kind, data, to])


# Players


func accept(player: int, in_world := "") -> int:
	return _invoke("worker_accept", [in_world, player])


func refuse(player: int, reason: String, in_world := "") -> int:
	return _invoke("worker_refuse", [in_world, player, reason])


func kick(player: int, reason: String, in_world := "") -> int:
	return _invoke("worker_kick", [in_world, player, reason])


func set_avatar(player: int, entity: int, in_world := "") -> int:
	return _invoke("worker_set_avatar", [in_world, player, entity])


func set_player_groups(player: int, groups: PackedInt64Array, in_world := "") -> int:
	return _invoke("worker_set_groups", [in_world, player, groups])


func set_pins(player: int, entities: PackedInt64Array, in_world := "") -> int:
	return _invoke("worker_set_pins", [in_world, player, entities])


func set_free_focus(player: int, is_free: bool, in_world := "") -> int:
	return _invoke("worker_set_free_focus", [in_world, player, is_free])


func set_counts(player: int, gets_counts: bool, in_world := "") -> int:
	return _invoke("worker_set_counts", [in_world, player, gets_counts])


func set_max_radius(player: int, radius_m: float, in_world := "") -> int:
	return _invoke("worker_set_max_radius", [in_world, player, radius_m])


func set_max_cone(player: int, length_m: float, half_angle_rad: float, in_world := "") -> int:
	return _invoke("worker_set_max_cone", [in_world, player, length_m, half_angle_rad])


## As [method AmbitClient.set_foci].
func set_foci(player: int, foci: Array, in_world := "") -> int:
	return _invoke("worker_set_foci", [in_world, player, foci])


func move_player(player: int, to_world: String, start: Variant, data := PackedByteArray(), in_world := "") -> int:
	return _invoke("worker_move_player", [in_world, player, to_world, start, data])


## Empty unless this worker holds the seat.
func get_player(player: int, in_world := "") -> Dictionary:
	return _or(_invoke("worker_get_player", [in_world, player]), {})


func mark_applied(entity: int, input: int) -> int:
	return _invoke("worker_mark_applied", [entity, input])


## Asks where entities were as the player drew them, at the event of an input. [signal rewound] answers.
## [param query] has members of ambit_rewind_t. With none, it is about the shot's targets.
func rewind(input_event: Dictionary, query := {}) -> int:
	var input := {}
	for key: String in ["type", "world", "player", "entity", "input", "time_ns", "targets"]:
		input[key] = input_event.get(key)
	return _invoke("worker_rewind", [input, query])


# Line of sight


## [param occluder] has members of ambit_occluder_t, such as [code]{position = wall.position, half_size = half}[/code].
func set_occluder(id: int, occluder: Dictionary, in_world := "") -> int:
	return _invoke("worker_set_occluder", [in_world, id, occluder])


func open_occluder(id: int, opens: bool, in_world := "") -> int:
	return _invoke("worker_open_occluder", [in_world, id, opens])


func remove_occluder(id: int, in_world := "") -> int:
	return _invoke("worker_remove_occluder", [in_world, id])


func clear_occluders(in_world := "") -> int:
	return _invoke("worker_clear_occluders", [in_world])


# Other workers


func hand_over(entity: int, to: String, data := PackedByteArray()) -> int:
	return _invoke("worker_hand_over", [entity, to, data])


func keep(entity: int, keeps: bool) -> int:
	return _invoke("worker_keep", [entity, keeps])


func request_token(in_world := "") -> int:
	return _invoke("worker_request_token", [in_world])


func retire(successor := "") -> int:
	return _invoke("worker_retire", [successor])


# Godot runs physics ticks in bursts to catch up, so the time steps evenly. It is compared with the clock only at the
# end of a burst: a small lag is then smoothed away, and a large one means that Godot has dropped ticks.
func _tick_time_ns() -> int:
	var now_ns := get_time_ns()
	var step_ns := 1e9 / Engine.physics_ticks_per_second
	if _commit_frame != Engine.get_process_frames():
		_commit_frame = Engine.get_process_frames()
		step_ns += _lag_ns * (1.0 if _lag_ns > _MAX_LAG_NS else _SMOOTHING)
	_commit_ns = mini(_commit_ns + roundi(step_ns), now_ns + _MAX_LAG_NS) if _commit_ns else now_ns
	_lag_ns = now_ns - _commit_ns
	return _commit_ns


func _forget(entity: int) -> void:
	if _nodes.erase(entity):
		_invoke("worker_untrack", [entity])


func _rewound_value(entity: Dictionary, item: int) -> Variant:
	for field: Dictionary in entity.get("sampled", []):
		if field.item == item:
			return _value(item, _invoke("mix", [item, field.from, field.to, field.fraction]))
	return _value(item, null)


func _handle(event: Dictionary) -> void:
	const Type := Ambit.WorkerEventType
	match event.type:
		Type.LINKED:
			linked.emit(event.peer)
		Type.INPUT, Type.MESSAGE:
			_deliver(_with_value(event))
		Type.REWOUND:
			rewound.emit(event.player, event.rewound, event)
		Type.TOKEN:
			token_received.emit(Marshalls.raw_to_base64(event.data) if event.data else "", event)
		Type.RETIRED:
			retired.emit()
	if event.type in _SIGNALS:
		emit_signal(_SIGNALS[event.type][0], event[_SIGNALS[event.type][1]], event)
	if event.type == Type.ENTITY_DEPARTED: # so that freeing the nodes destroys nothing, should the family come back
		for entity: int in event.family:
			_forget(entity)
