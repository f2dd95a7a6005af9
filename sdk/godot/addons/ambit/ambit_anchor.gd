class_name AmbitAnchor
extends Node3D
## Stands at an absolute position, wherever the render origin goes. Put the level under it.

@export var source: AmbitNode ## The client or the worker whose origin it follows.
@export var absolute_x := 0.0
@export var absolute_y := 0.0
@export var absolute_z := 0.0


func _ready() -> void:
	if not source:
		push_error("AmbitAnchor: set `source` to a client or a worker")
		return
	if source is AmbitClient:
		source.origin_shifted.connect(place.unbind(1))
	place()


## Call it after you change the absolute position.
func place() -> void:
	global_position = source.from_absolute(absolute_x, absolute_y, absolute_z)
