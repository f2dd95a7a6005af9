extends "story.gd"


class Curious:
	extends Node3D

	var results: Array[int] = []

	func _notification(what: int) -> void:
		if what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED and is_inside_tree():
			results.append((get_parent() as AmbitClient).set_foci([]))


class CuriousClient:
	extends ShopClient

	func _make_scene(_entity: int, _kind: int) -> Node:
		var scene := Curious.new()
		scene.set_notify_local_transform(true)
		return scene


func tell() -> void:
	var worker := add_worker()
	var nodes := {7: add_node(Vector3.ZERO), 8: add_node(Vector3(0, 0, 8192))}
	worker.player_joined.connect(func(player: int, _event: Dictionary) -> void:
		worker.set_avatar(player, worker.publish(nodes[player], ShopSchema.Kind.SHOPPER)))
	var client := CuriousClient.new()
	client.dev_gateway = arguments[1]
	client.dev_player = 7
	root.add_child(client)
	assert(client.open_dev() == 0)
	await until(func() -> bool: return client.get_scene(client.avatar) != null)
	nodes[7].position.z = 4096
	worker.teleport(client.avatar)
	await until(func() -> bool: return client.get_origin()[2] == 4096)
	var scene: Curious = client.get_scene(client.avatar)
	var results := scene.results

	var shifts: Array[Vector3] = []
	client.origin_shifted.connect(func(shift: Vector3) -> void: shifts.append(shift))
	client.dev_player = 8
	assert(client.close() == 0 and client.open_dev() == 0)
	await until(func() -> bool: return client.get_origin()[2] == 8192)
	assert(shifts == [Vector3(0, 0, 4096)], "shifts must go on from the last connection's origin: %s" % [shifts])
	assert(results[0] == Ambit.ErrorCode.EBUSY and "defer the call" in client.error_text)
