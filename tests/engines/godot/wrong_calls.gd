extends "story.gd"

const Code := Ambit.ErrorCode


func refuses(node: AmbitNode, result: int, error: int, cause: String) -> void:
	assert(result == error and cause in node.error_text, "%d, %s, for: %s" % [result, node.error_text, cause])


func tell() -> void:
	var client := ShopClient.new()
	root.add_child(client)
	refuses(client, client.send_input([1]), Code.ENOTCONNECTED, "not open")
	refuses(client, client.open("nonsense"), Code.ETOKEN, "malformed")
	assert(client.make_token("short", arguments[1], {player = 1}) == "" and "key" in client.error_text)
	assert(client.make_token(client.get_dev_key(), arguments[1], {world = "w".repeat(64)}) == "")
	assert("world has 64 bytes" in client.error_text)
	var token := client.make_token(client.get_dev_key(), arguments[1], {player = 1, groups = [3], start = [MOON, 0, 0]})
	client.silence_s = -1
	refuses(client, client.open(token), Code.EINVAL, "silence_s")
	client.silence_s = 1
	assert(client.open(token) == 0)
	refuses(client, client.open(token), Code.EEXISTS, "open already")
	refuses(client, client.set_foci([{radius = 5}]), Code.EINVAL, "a key is radius")
	refuses(client, client.set_foci([3]), Code.EINVAL, "must be a Dictionary")
	refuses(client, client.set_foci([{center = "é".repeat(99)}]), Code.EINVAL, "must be a Vector3")
	refuses(client, client.set_foci([{kinds = [70000]}]), Code.EINVAL, "0 to 65535")
	refuses(client, client.send_buy_message(null), Code.EVALUE, "null")
	refuses(client, client.send_buy_message(ShopSchema.BuyMessage.new(1, "é".repeat(17))), Code.EVALUE, "34 bytes")
	refuses(client, client.send_buy_message(ShopSchema.BuyMessage.new(1 << 32)), Code.EVALUE, "4294967296")
	assert(client.get_entity(5).is_empty() and client.get_name_field(5) == "" and not client.has_name_field(5))
	assert(client.close() == 0 and client.close() == 0 and client.get_state() == Ambit.ClientState.CLOSED)
	refuses(client, client.set_foci([]), Code.ENOTCONNECTED, "not open")

	var worker: ShopWorker = add_worker({open_when_ready = false})
	refuses(worker, worker.open("short"), Code.EKEY, "secret")
	assert(worker.open() == 0)
	var node := add_node(Vector3.ZERO)
	assert(worker.publish(null, 1) == 0 and worker.publish(node, 65536) == 0 and "65535" in worker.error_text)
	assert(worker.publish(node, 1, 5) == 5 and worker.publish(node, 1, 5) == 0)
	refuses(worker, worker.adopt(null, 5), Code.EINVAL, "Node3D")
	refuses(worker, worker.set_purchases_field(5, -1), Code.EVALUE, "purchases is -1")
	refuses(worker, worker.set_name_field(5, "x"), Code.ESCHEMA, "name")
	refuses(worker, worker.set_flags(5, 256), Code.ELIMIT, "255")
	refuses(worker, worker.set_kind(6, 1), Code.ENOTFOUND, "6")
	refuses(worker, worker.set_kind_rules([1], {tiers = range(9)}), Code.ELIMIT, "9 elements")
	refuses(worker, worker.set_occluder(1, {heights = [1, 2, 3], columns = 2}), Code.EINVAL, "whole rows")
	refuses(worker, worker.rewind({}), Code.EINVAL, "type")
	worker.poll()
	node.position.x = NAN
	assert((await worker.rejected)[1].error == Code.ENOTFINITE)
	node.free()
	assert(worker.publish(add_node(Vector3.ONE), 1, 5) == 5, "an id is free as soon as its node is")

	# No argument of any type gets past the extension's own checks.
	var junk := [null, -1, 1 << 40, NAN, "", [], {}, [null], Vector3.INF, Transform3D(), PackedByteArray([1]), root]
	var random := RandomNumberGenerator.new()
	random.seed = 1
	client.close_timeout_s = 0
	client.open(token)
	Engine.print_error_messages = false
	for method in ClassDB.class_get_method_list(&"AmbitNative", true):
		if method.name in ["close", "open_client", "open_worker", "client_flush", "worker_flush"]:
			continue
		for i in 200:
			var given := range(i % 6).map(func(_place: int) -> Variant: return junk[random.randi() % junk.size()])
			(worker if method.name.begins_with("worker") else client as AmbitNode)._native.callv(method.name, given)
	Engine.print_error_messages = true
