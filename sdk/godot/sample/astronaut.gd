class_name Astronaut
extends CharacterBody3D
## A player. The server and the player's own client move it by the same rule.

const SPEED := 7.0
const MUZZLE := Vector3(0, 1.1, 0)
const RADIUS := 0.55
const COLORS: Array[Color] = [Color.DEEP_SKY_BLUE, Color.DARK_ORANGE, Color.LIME_GREEN, Color.HOT_PINK]


static func color_of(player: int) -> Color:
	return COLORS[player % COLORS.size()]


static func forward(yaw: float) -> Vector3:
	return Vector3.FORWARD.rotated(Vector3.UP, yaw)


## One input is one physics tick of walking.
func walk(move: MoonSchema.MoveInput) -> void:
	basis = Basis(Vector3.UP, move.yaw)
	var stick := move.stick.limit_length()
	var hit := move_and_collide(basis * Vector3(stick.x, 0, stick.y) * SPEED / Engine.physics_ticks_per_second)
	if hit:
		move_and_collide(hit.get_remainder().slide(hit.get_normal()) * Vector3(1, 0, 1))


## Having this method is all that prediction takes.
func _ambit_predict(input: Variant) -> void:
	if input is MoonSchema.MoveInput:
		walk(input)


func paint(color: Color) -> void:
	var suit := StandardMaterial3D.new()
	suit.albedo_color = color
	$Suit.material_override = suit


func show_health(health: int) -> void:
	$Health.text = str(health)
