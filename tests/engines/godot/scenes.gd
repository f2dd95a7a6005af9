extends "story.gd"
## Floats are 32 m apart at the Moon. Scenes must still be within the gateway's millimetre of their nodes.

var client: ShopClient
var anchor := AmbitAnchor.new()


func is_at(entity: int, node: Node3D, basis := Basis()) -> bool:
	var scene := client.get_scene(entity)
	return (scene and (scene.global_position - anchor.global_position).distance_to(node.global_position) < 0.002
			and scene.quaternion.normalized().dot(Quaternion(basis)) ** 2 > 0.99999)


func tell() -> void:
	var worker: ShopWorker = add_worker({rotation_kind = Ambit.Rotation[arguments[2].to_upper()]})
	var me := add_node(Vector3.ZERO)
	worker.player_joined.connect(func(player: int, _event: Dictionary) -> void:
		worker.set_avatar(player, worker.publish(me, ShopSchema.Kind.SHOPPER)))
	var stall := add_node(Vector3(10.123, 1, -5))
	var id := worker.publish(stall, ShopSchema.Kind.STALL)

	var large := Marker3D.new()
	large.scale = Vector3(2, 3, 4)
	client = add_client(7, {ShopSchema.Kind.SHOPPER: packed(Node3D.new()), ShopSchema.Kind.STALL: packed(large)})
	anchor.source = client
	anchor.absolute_x = MOON
	root.add_child(anchor)
	await until(func() -> bool: return is_at(id, stall) and is_at(client.avatar, me))
	assert(client.get_scene(id) is Marker3D and AmbitClient.entity_of(client.get_scene(id)) == id)
	assert(client.get_scene(id).position.length() < 1024)

	stall.scale = Vector3(5, 5, 5)
	for angles: Vector3 in [Vector3(0.4, 2.5, -1), Vector3(-1.2, PI, 3)]:
		stall.rotation = angles * Vector3(
			int(worker.rotation_kind != Ambit.Rotation.YAW), 1, int(worker.rotation_kind == Ambit.Rotation.QUATERNION))
		stall.position.x += 0.01
		await until(is_at.bind(id, stall, Basis.from_euler(stall.rotation)))
	assert(client.get_scene(id).scale.is_equal_approx(Vector3(2, 3, 4)))
	stall.rotation = Vector3(0, 1, 0)

	var child := add_node(Vector3(12, 2, -4))
	var child_id := worker.publish(child, ShopSchema.Kind.SHOPPER)
	assert(worker.set_entity_parent(child_id, id) == 0)
	child.position.y = 3
	await until(is_at.bind(child_id, child))
	assert(client.get_entity(child_id).parent == id)

	var origin := client.get_origin()
	for node: Node3D in [me, stall, child]:
		node.position.z += 2000
		worker.teleport(AmbitWorker.entity_of(node))
	var shift: Vector3 = await client.origin_shifted
	assert(shift == Vector3(0, 0, 2048) and client.get_origin()[2] == origin[2] + 2048)
	await until(is_at.bind(child_id, child))

	worker.set_kind(child_id, ShopSchema.Kind.STALL)
	await until(func() -> bool: return client.get_scene(child_id) is Marker3D)
	client.get_scene(client.avatar).free()
	me.position.x += 1
	stall.free()
	await until(func() -> bool: return client.get_child_count() == 0)
	assert(not worker.holds(child_id) and client.get_entities() == PackedInt64Array([client.avatar]))
