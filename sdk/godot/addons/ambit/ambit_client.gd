class_name AmbitClient
extends AmbitNode
## One player's view of a world. It makes a scene for each entity, as its own child, moves it and frees it.
##
## [code]ambit generate --language gdscript[/code] writes a subclass with typed methods and signals.
## A scene's root is a Node3D. If it is yours, and has a method [code]_ambit_predict(input)[/code], the client
## predicts it: see docs/godot.md.

signal world_entered(world: String) ## Connected, or moved to another world.
signal avatar_changed(entity: int)
signal scene_added(entity: int, scene: Node3D)
signal scene_removed(entity: int, scene: Node3D) ## It is freed at the end of the frame.
signal origin_shifted(shift: Vector3) ## Subtract it from whatever else you keep in global space.
signal entity_entered(entity: int, event: Dictionary)
signal entity_updated(entity: int, event: Dictionary) ## Only with [member report_updates].
signal entity_left(entity: int, cause: Ambit.LeaveCause)
signal field_changed(entity: int, index: int, event: Dictionary)
signal event_received(entity: int, kind: int, event: Dictionary)
signal snapshot_received(tick: int)
signal view_changed(is_complete: bool)
signal counts_changed
## The worker has applied an input. Restore what you predict besides the pose; the later inputs are then replayed.
signal control_received(entity: int, event: Dictionary)
signal notice_received(error: int, text: String)
signal message_lost(number: int, event: Dictionary)
signal events_missed
signal resumed
signal token_needed(reason: String) ## Call [method set_token].
signal closed(error: int, reason: String) ## The scenes stay until you call [method close].

const _PREDICT := &"_ambit_predict"
# The worker reports an exact pose only for an input, so without inputs a scene is drawn like any other.
const _PREDICT_FOR_MS := 1000

@export var scenes: Dictionary[int, PackedScene] = {} ## By kind.
@export var default_scene: PackedScene ## For other kinds. Without it they get no scene.

@export_group("Development")
## Logs in by itself, to a gateway that runs with --dev. Turn it off in a game that you ship.
@export var dev_login := false
@export var dev_gateway := "127.0.0.1:7400"
@export var dev_player := 0 ## 0 picks one at random.
@export var dev_world := "default"
@export_range(0, 1, 0.01, "or_greater") var simulated_round_trip_s := 0.0
@export_range(0, 1, 0.01, "or_greater") var simulated_jitter_s := 0.0
@export_range(0, 1, 0.01) var simulated_loss := 0.0

@export_group("Drawing")
@export var camera_entity := 0 ## The render origin stays near it. 0 is the avatar.
@export var origin_mode := Ambit.OriginMode.CELL
@export var origin_cell_m := 1024.0
@export var origin_hysteresis_m := 0.0 ## 0 is three quarters of a cell.
@export var min_delay_s := 0.0
@export var max_delay_s := 2.0
@export var max_extrapolation_s := 0.25
@export_range(0, 24) var shot_targets := 8 ## How many near entities a shot names, unless you name them.

@export_group("Connection")
@export var profile := Ambit.Profile.ANY
@export var resume := true
@export var ask_for_tokens := true
@export var silence_s := 1.0
@export var connect_timeout_s := 5.0
@export var close_timeout_s := 2.0
@export var max_events := 65536
@export var max_entities := 1048576
@export var report_updates := false ## It costs a Dictionary for each moving entity in each frame.

var avatar := 0 ## Its entity, or 0. Read only.

var _origin := PackedFloat64Array([0, 0, 0])
var _camera := PackedFloat64Array()
var _nodes: Dictionary[int, Node3D] = {}
var _predicted: Dictionary[int, int] = {} # the time of each one's latest input, in ms
var _uses_dev_key := false
var _is_polling := false


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_READY:
			process_mode = PROCESS_MODE_ALWAYS # a paused game stays connected
			process_priority = -1000
			set_process(true)
			if dev_login and not _is_open:
				open_dev()
		NOTIFICATION_PROCESS:
			poll()


## Starts to connect, with a token in base64 from your backend. It reads the inspector's settings.
func open(token: String) -> int:
	var options := _settings([
		"profile", "resume", "ask_for_tokens", "silence_s", "connect_timeout_s", "close_timeout_s", "max_events",
		"max_entities", "min_delay_s", "max_delay_s", "max_extrapolation_s", "origin_mode", "origin_cell_m",
		"origin_hysteresis_m",
	])
	options.ignored_events = 0 if report_updates else 1 << Ambit.ClientEventType.UPDATE
	var error := _open("open_client", [token, options])
	if error:
		return error
	_uses_dev_key = false
	return simulate_network(simulated_round_trip_s, simulated_jitter_s, simulated_loss)


## Opens with a token of its own making, for a gateway that runs with --dev.
func open_dev() -> int:
	if not dev_player:
		dev_player = 1 + Crypto.new().generate_random_bytes(4).decode_u32(0)
	var token := _make_dev_token()
	var error := open(token) if token else Ambit.ErrorCode.ETOKEN as int
	_uses_dev_key = _uses_dev_key or not error
	return error


## Tells the gateway that the player has quit, and removes the scenes. Freeing the node closes it too. Either waits
## up to [member close_timeout_s] for unconfirmed messages.
func close() -> int:
	var error := _close()
	if not _is_open:
		avatar = 0
		_camera = []
		for entity: int in _nodes.keys():
			_remove_scene(entity)
	return error


## Reads the network, moves the scenes and emits the signals. The node calls it in every frame.
func poll() -> void:
	if not _is_open or _is_polling:
		return
	_is_polling = true
	_invoke("client_poll")
	_draw()
	while _is_open:
		var event: Variant = _invoke("client_next_event")
		if event is not Dictionary:
			break
		_handle(event)
	_is_polling = false


func set_token(token: String) -> int:
	return _invoke("client_set_token", [token])


func get_state() -> Ambit.ClientState:
	return _invoke("client_state") if _is_open else Ambit.ClientState.CLOSED


func get_reason() -> String:
	return _or(_invoke("client_reason"), "")


func get_stats() -> Dictionary:
	return _or(_invoke("client_get_stats"), {})


## Empty before [signal world_entered].
func get_world_info() -> Dictionary:
	return _or(_invoke("client_get_world"), {})


func simulate_network(round_trip_s: float, jitter_s := 0.0, loss := 0.0, random_seed := 0) -> int:
	return _invoke("client_simulate_network", [round_trip_s, jitter_s, loss, random_seed])


## Each focus is a Dictionary, such as [code]{kind = Ambit.FocusKind.FOLLOW, radius_m = 80}[/code].
func set_foci(foci: Array) -> int:
	return _invoke("client_set_foci", [foci])


func get_origin() -> PackedFloat64Array:
	return _origin


## Changes how the origin moves while the client is open.
func set_origin_mode(mode: Ambit.OriginMode, cell_m := 0.0, hysteresis_m := 0.0) -> int:
	return _invoke("client_set_origin", [mode, cell_m, hysteresis_m])


## For a player without an avatar: the render origin stays near here. Until then it stays near the first entity.
func set_camera_position(position: Vector3) -> void:
	_camera = to_absolute(position)


## Null unless the entity has one.
func get_scene(entity: int) -> Node3D:
	return _nodes[entity] if is_instance_valid(_nodes.get(entity)) else null


## The entity of a scene, or of a node within one; or 0. It works in the scene's _ready.
static func entity_of(node: Node) -> int:
	while node and not node.has_meta(&"ambit_entity"):
		node = node.get_parent()
	return node.get_meta(&"ambit_entity") if node else 0


func get_entities() -> PackedInt64Array:
	return _or(_invoke("client_get_entities"), PackedInt64Array())


## Its latest state, which its scene has yet to reach. Empty unless it is in view.
func get_entity(entity: int) -> Dictionary:
	return _or(_invoke("client_get_entity", [entity]), {})


func is_view_complete() -> bool:
	return _invoke("client_view_is_complete") == 1


func get_counts() -> Array:
	return _or(_invoke("client_get_counts"), [])


func get_field(entity: int, index: int) -> PackedByteArray:
	return _or(_invoke("client_get_field", [entity, index]), PackedByteArray())


## A sampled field as the entity is drawn: [code]{from, to, fraction}[/code], or empty.
func draw_field(entity: int, index: int) -> Dictionary:
	return _or(_invoke("client_draw_field", [entity, index]), {})


## Returns the input's number. Entity 0 is the avatar.
func send_input(data: PackedByteArray, entity := 0) -> int:
	return _sent(entity, _invoke("client_send_input", [entity, data]))


## An input that also says how its targets were drawn, so that the worker can rewind them.
func send_shot(data: PackedByteArray, targets := PackedInt64Array(), entity := 0) -> int:
	return _sent(entity, _invoke("client_send_shot", [entity, data, targets, shot_targets]))


## Entity 0 is the worker that holds the seat.
func send_message(data: PackedByteArray, entity := 0) -> int:
	return _invoke("client_send_message", [entity, data])


## The inputs that the worker has yet to apply, each with its [code]number[/code] and [code]value[/code].
func get_unapplied(entity := 0, from_number := 0) -> Array:
	return _or(_invoke("client_get_unapplied", [entity, from_number]), []).map(_with_value)


func get_unconfirmed() -> PackedInt64Array:
	return _or(_invoke("client_get_unconfirmed"), PackedInt64Array())


## Blocks until a worker has every message.
func flush(timeout_ms: int) -> int:
	return _invoke("client_flush", [timeout_ms])


## Override it to pick scenes in your own way. Null gives the entity none.
func _make_scene(_entity: int, kind: int) -> Node:
	var scene: PackedScene = scenes.get(kind, default_scene)
	return scene.instantiate() if scene else null


func _make_dev_token() -> String:
	var key := get_dev_key()
	return make_token(key, dev_gateway, {player = dev_player, world = dev_world}) if key else ""


func _draw() -> void:
	for entity: int in _predicted.keys():
		if Time.get_ticks_msec() - _predicted[entity] > _PREDICT_FOR_MS:
			_stop_predicting(entity)
	if not _camera:
		_find_camera()
	var followed := camera_entity if camera_entity else avatar
	var changes: Variant = _invoke("client_draw", [followed, _camera if _camera else _origin])
	if changes is not Dictionary:
		return
	if changes.origin != _origin:
		_shift(changes.origin, changes.shift)
	for entity: int in changes.gone:
		_remove_scene(entity)
	for entry: Array in changes.new:
		if _is_open:
			_add_scene(entry[0], entry[1], entry[2])


# So that the first scenes are already near the origin.
func _find_camera() -> void:
	var entities := get_entities()
	if entities:
		var own: int = get_world_info().get("avatar", 0)
		_camera = get_entity(own if own in entities else entities[0]).absolute


func _shift(origin: PackedFloat64Array, shift: Vector3) -> void:
	_origin = origin
	for entity in _predicted:
		if get_scene(entity):
			_nodes[entity].position -= shift
	origin_shifted.emit(shift)


func _add_scene(entity: int, kind: int, transform: Transform3D) -> void:
	var node := _make_scene(entity, kind)
	if node is not Node3D:
		if node:
			_fail(Ambit.ErrorCode.EINVAL, "the scene of kind %d must have a Node3D as its root" % kind)
			node.free()
		return
	var scene := node as Node3D
	_nodes[entity] = scene
	_invoke("client_attach", [entity, scene, scene.scale])
	scene.set_meta(&"ambit_entity", entity)
	scene.name = "Entity%d" % entity
	# The client moves it in every frame, so Godot's own interpolation would only add delay.
	scene.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	_place(scene, transform)
	add_child(scene)
	scene_added.emit(entity, scene)


func _remove_scene(entity: int) -> void:
	var scene := get_scene(entity)
	_nodes.erase(entity)
	_predicted.erase(entity)
	if scene:
		scene.queue_free()
		scene_removed.emit(entity, scene)


func _place(scene: Node3D, transform: Transform3D) -> void:
	scene.transform = transform.scaled_local(scene.scale)


# Predicts with the input as the worker will get it, rounded to the schema's steps.
func _sent(entity: int, number: int) -> int:
	var target := entity if entity else avatar
	var scene := get_scene(target)
	if number < 0 or not scene or not scene.has_method(_PREDICT):
		return number
	if target in _predicted:
		_predicted[target] = Time.get_ticks_msec()
		_replay(target, scene, number)
		return number
	var latest := get_entity(target)
	if latest and not latest.parent:
		_predicted[target] = Time.get_ticks_msec()
		_invoke("client_detach", [target])
		_place(scene, latest.transform)
		_replay(target, scene, 0)
	return number


func _replay(entity: int, scene: Node3D, from_number: int) -> void:
	for input: Dictionary in get_unapplied(0 if entity == avatar else entity, from_number):
		scene.call(_PREDICT, input.value)


func _stop_predicting(entity: int) -> void:
	var scene := get_scene(entity)
	if _predicted.erase(entity) and scene:
		_invoke("client_attach", [entity, scene, scene.scale])


func _correct(event: Dictionary) -> void:
	control_received.emit(event.entity, event)
	var scene := get_scene(event.entity)
	if not scene or event.entity not in _predicted:
		return
	if get_entity(event.entity).get("parent"):
		_stop_predicting(event.entity)
		return
	_place(scene, event.transform)
	_replay(event.entity, scene, 0)


func _handle(event: Dictionary) -> void:
	const Type := Ambit.ClientEventType
	match event.type:
		Type.WORLD:
			world_entered.emit(event.text)
		Type.SEAT:
			avatar = event.entity
			avatar_changed.emit(avatar)
		Type.ENTER:
			entity_entered.emit(event.entity, event)
		Type.UPDATE:
			entity_updated.emit(event.entity, event)
		Type.LEAVE:
			entity_left.emit(event.entity, event.cause)
		Type.FIELD:
			_deliver(_with_value(event))
			field_changed.emit(event.entity, event.number, event)
		Type.EVENT:
			_deliver(_with_value(event))
			event_received.emit(event.entity, event.number, event)
		Type.SNAPSHOT:
			snapshot_received.emit(event.number)
		Type.VIEW_COMPLETE, Type.VIEW_INCOMPLETE:
			view_changed.emit(event.type == Type.VIEW_COMPLETE)
		Type.COUNTS:
			counts_changed.emit()
		Type.CONTROL:
			_correct(event)
		Type.NOTICE:
			notice_received.emit(event.error, event.text)
		Type.MESSAGE_LOST:
			message_lost.emit(event.number, event)
		Type.EVENTS_MISSED:
			events_missed.emit()
		Type.RESUMED:
			resumed.emit()
		Type.NEED_TOKEN:
			if _uses_dev_key:
				set_token(_make_dev_token())
			else:
				token_needed.emit(event.text)
		Type.CLOSED:
			if not closed.has_connections():
				push_warning("Ambit's client has closed: " + event.text)
			closed.emit(event.error, event.text)
