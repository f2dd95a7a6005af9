extends SceneTree
## The job `draw` of sdks.py. Godot takes new transforms between the tree's _process and the nodes'.

var client := Meshes.new()
var stopwatch := Stopwatch.new()


class Meshes:
	extends AmbitClient

	var mesh := BoxMesh.new()

	func _make_scene(_entity: int, _kind: int) -> Node:
		var scene := MeshInstance3D.new()
		scene.mesh = mesh
		return scene


class Stopwatch:
	extends Node

	var started_us := 0
	var times_ns: Array[int] = []

	func _process(_delta: float) -> void:
		if started_us:
			times_ns.append((Time.get_ticks_usec() - started_us) * 1000)
		started_us = 0


func _initialize() -> void:
	Engine.max_fps = 40
	root.add_child(client)
	root.add_child(stopwatch)
	client.open(OS.read_string_from_stdin(4096))


func _process(_delta: float) -> bool:
	client.set_process(false)
	client._invoke("client_poll")
	while client._invoke("client_next_event") is Dictionary:
		pass
	if stopwatch.times_ns.size() == 60:
		print(JSON.stringify(stopwatch.times_ns.slice(20)))
		return true
	if client.get_child_count() == 1000:
		stopwatch.started_us = Time.get_ticks_usec()
	client._draw()
	return false
