extends "story.gd"

var worker: ShopWorker
var client: ShopClient
var me: Node3D
var stall: Node3D
var wall_x := 100.0


func tell() -> void:
	worker = add_worker({max_rewind_s = 2.0, worker_name = "first"})
	me = add_node(Vector3.ZERO)
	stall = add_node(Vector3(0, 0, -20))
	worker.publish(stall, ShopSchema.Kind.STALL, 1000)
	worker.set_phase_field(1000, 0.5)
	worker.player_joined.connect(func(player: int, event: Dictionary) -> void:
		assert(event.claims.player == player)
		worker.set_avatar(player, worker.publish(me, ShopSchema.Kind.SHOPPER, player)))
	worker.walk_input_received.connect(func(_player: int, walk: ShopSchema.WalkInput, _event: Dictionary) -> void:
		me.position.x = minf(me.position.x + walk.metres, wall_x))
	client = add_client(7, {1: packed(preload("walker.gd").new()), 300: packed(Node3D.new())})
	await until(func() -> bool: return client.get_scene(7) and client.get_scene(1000))
	await predict()
	await rewind()
	await hide_and_count()
	await hand_over()


func drawn_x() -> float:
	return snappedf(client.to_absolute(client.get_scene(7).position)[0] - MOON, 0.01)


func predict() -> void:
	client.simulate_network(0.2)
	for i in 20:
		client.send_walk_input(ShopSchema.WalkInput.new(1))
		assert(drawn_x() == i + 1, "it moves at once")
		await process_frame
		assert(drawn_x() == i + 1, "and no answer pulls it back")
	wall_x = 22
	client.send_walk_input(ShopSchema.WalkInput.new(5))
	assert(drawn_x() == 25)
	await until(func() -> bool: return client.get_unapplied().is_empty())
	assert(drawn_x() == 22, "the worker's wall stops it")
	me.position.x = 0
	await until(func() -> bool: return drawn_x() == 0)


func rewind() -> void:
	var run := func() -> void: stall.position.x += 0.1
	physics_frame.connect(run)
	var samples := {}
	while samples.size() < 40: # so that it is drawn from samples of its motion, and none of its rest
		samples[client.get_entity(1000).time_ns] = true
		await process_frame
	var seen_x := client.to_absolute(client.get_scene(1000).position)[0]
	client.send_walk_shot(ShopSchema.WalkInput.new(0), [1000])
	var input: Array = await worker.input_received
	assert(worker.rewind(input[1], {data = PackedByteArray([42])}) == 0)
	var answer: Array = await worker.rewound
	var target: Dictionary = answer[1][0]
	assert(target.id == 1000 and target.named and answer[2].data == PackedByteArray([42]))
	assert(absf(target.absolute[0] - seen_x) < 0.01 and stall.position.x - target.transform.origin.x > 0.5)
	assert(worker.rewound_phase_field(target) == 0.5 and client.draw_phase_field(1000) == 0.5)
	physics_frame.disconnect(run)
	client.simulate_network(0)


func hide_and_count() -> void:
	assert(worker.set_kind_rules([300], {needs_sight = true, tiers = [{distance_m = 50, interval = 2}]}) == 0)
	var corners := [Vector3(-90, -90, 0), Vector3(90, -90, 0), Vector3(0, 90, 0)]
	assert(worker.set_occluder(1, {
		shape = Ambit.OccluderShape.MESH, position = Vector3(0, 0, -10), vertices = corners, indices = [0, 1, 2],
	}) == 0)
	assert(await client.entity_left == [1000, Ambit.LeaveCause.OCCLUDED])
	worker.open_occluder(1, true)
	await client.entity_entered

	worker.set_kind_rules([300], {})
	assert(client.set_foci([{kind = Ambit.FocusKind.FOLLOW, radius_m = 50, half_angle_rad = 0.3, direction = Vector3.BACK}]) == 0)
	assert(await client.entity_left == [1000, Ambit.LeaveCause.OUT_OF_RANGE])

	worker.set_counts(7, true)
	await worker.get_tree().create_timer(0.1).timeout
	client.set_foci([{kind = Ambit.FocusKind.FOLLOW, radius_m = 5000, kinds = [300]}])
	await until(func() -> bool: return not client.get_counts().is_empty())
	var count: Dictionary = client.get_counts()[0]
	assert(count.kind == 300 and count.count == 1 and count.cell[2] <= -20 and count.cell[5] > -20)


func hand_over() -> void:
	var second: ShopWorker = add_worker({origin_x = MOON + 100})
	second.entity_arrived.connect(func(entity: int, _event: Dictionary) -> void:
		second.adopt(add_node(second.get_entity(entity).transform.origin), entity))
	worker.entity_departed.connect(func(entity: int, _event: Dictionary) -> void: worker.get_node_of(entity).free())
	await until(func() -> bool: return worker.get_status().peers == 1)
	worker.retire(second.get_worker_name())
	await until(func() -> bool: return second.get_player(7) and second.get_node_of(1000))
	assert(second.get_node_of(7).position.x == -100 and second.get_phase_field(1000) == 0.5)
	second.get_node_of(7).position.x = -95
	await until(func() -> bool: return drawn_x() == 5)
	assert(not is_instance_valid(me) and worker.get_status().entities == 0)
