extends Node3D
## One player's window. A bot plays until you click in it.

const RELOAD_TICKS := 24
const SHOULDER := Vector3(1.1, 2.6, 4.5)

var _options := {}
var _is_bot := true
var _yaw := 0.0
var _reloaded_at := 0

@onready var client: MoonClient = $Client
@onready var level: Level = $Moon/Level


func _ready() -> void:
	for word in OS.get_cmdline_user_args():
		_options[word.get_slice("=", 0)] = word.get_slice("=", 1)
	if OS.has_environment("MOON_GATEWAY"):
		client.dev_gateway = OS.get_environment("MOON_GATEWAY")
	client.dev_player = OS.get_environment("MOON_PLAYER").to_int()
	client.simulated_round_trip_s = float(_options.get("--round-trip", 0))
	client.open_dev()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		_is_bot = false
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed(&"ui_cancel"):
		_is_bot = true
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and not _is_bot:
		_yaw -= event.relative.x * 0.004


func _physics_process(delta: float) -> void:
	var me := client.get_scene(client.avatar)
	if not me:
		return
	var stick := Vector2(_axis(KEY_A, KEY_D), _axis(KEY_W, KEY_S))
	var fires := Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT)
	if _is_bot:
		var rivals := client.get_children().filter(func(scene: Node) -> bool: return scene is Astronaut and scene != me)
		var to_rival: Vector3 = rivals[0].position - me.position if rivals else Vector3.ZERO
		var aim := atan2(-to_rival.x, -to_rival.z)
		_yaw = rotate_toward(_yaw, aim, 3 * delta)
		stick = Vector2(0.6 * sin(Time.get_ticks_msec() / 500.0), -1 if to_rival.length() > 9 else 0)
		fires = not rivals.is_empty() and absf(angle_difference(_yaw, aim)) < 0.03
	client.send_move_input(MoonSchema.MoveInput.new(stick, _yaw))
	if fires and Engine.get_physics_frames() >= _reloaded_at:
		_reloaded_at = Engine.get_physics_frames() + RELOAD_TICKS * (2 if _is_bot else 1)
		client.send_fire_shot(MoonSchema.FireInput.new(_yaw))
		_show_beam(client.avatar, _yaw, level.trace(me.position + Astronaut.MUZZLE, _yaw).length)


func _process(_delta: float) -> void:
	var me := client.get_scene(client.avatar)
	if not me:
		return
	var target := me.position + Astronaut.MUZZLE + Astronaut.forward(_yaw) * 12
	$Camera.look_at_from_position(me.position + SHOULDER.rotated(Vector3.UP, _yaw), target)
	$Status.text = "Player %d    Frags %d    Health %d    Ping %d ms\n%s" % [
		client.avatar,
		client.get_frags_field(client.avatar),
		client.get_health_field(client.avatar),
		client.get_stats().round_trip_s * 1000,
		"A bot is playing. Click to take over." if _is_bot else "WASD and the mouse. Esc lets go.",
	]


func _on_scene_added(entity: int, scene: Node3D) -> void:
	if scene is Astronaut:
		scene.paint(Astronaut.color_of(entity))
		scene.show_health(client.get_health_field(entity))


func _on_health_changed(entity: int, health: int) -> void:
	var astronaut: Astronaut = client.get_scene(entity)
	if astronaut:
		astronaut.show_health(health)


func _on_frags_changed(entity: int, frags: int) -> void:
	if frags:
		print("Player %d sees player %d reach %d frags" % [client.avatar, entity, frags])


func _on_beam(shooter: int, beam: MoonSchema.BeamEvent) -> void:
	if shooter != client.avatar: # the player's own was shown as it was fired
		_show_beam(shooter, beam.yaw, beam.length)
	var victim := client.get_scene(beam.victim)
	if victim:
		victim.create_tween().tween_property(victim.get_node(^"Suit"), "scale", Vector3.ONE, 0.2).from(Vector3.ONE * 1.25)
	if victim and shooter == client.avatar:
		print("Player %d hits player %d" % [shooter, beam.victim])
		_take_screenshot()


func _show_beam(shooter: int, yaw: float, length: float) -> void:
	var astronaut := client.get_scene(shooter)
	if not astronaut:
		return
	var beam := MeshInstance3D.new()
	beam.mesh = BoxMesh.new()
	beam.mesh.size = Vector3(0.08, 0.08, length)
	beam.material_override = StandardMaterial3D.new()
	beam.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	beam.material_override.albedo_color = Astronaut.color_of(shooter).lightened(0.4)
	level.add_child(beam) # which moves with the render origin
	beam.global_position = astronaut.position + Astronaut.MUZZLE + Astronaut.forward(yaw) * length / 2
	beam.rotation.y = yaw
	var fade := beam.create_tween()
	fade.tween_property(beam, "scale", Vector3(0.05, 0.05, 1), 0.4)
	fade.tween_callback(beam.queue_free)


func _take_screenshot() -> void:
	var prefix: String = _options.get("--screenshot", "")
	if prefix:
		_options.erase("--screenshot")
		await RenderingServer.frame_post_draw
		get_viewport().get_texture().get_image().save_png("%s%d.png" % [prefix, client.avatar])


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
