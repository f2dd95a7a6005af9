extends "story.gd"

var worker: ShopWorker


func tell() -> void:
	worker = add_worker()
	worker.publish(add_node(Vector3(10.25, 0, 5)), ShopSchema.Kind.STALL, 1000)
	worker.set_name_field(1000, "Crêpes")
	worker.set_phase_field(1000, 0.625)
	worker.player_joined.connect(func(player: int, _event: Dictionary) -> void:
		worker.set_avatar(player, worker.publish(add_node(Vector3.ZERO), ShopSchema.Kind.SHOPPER, player)))
	worker.walk_input_received.connect(func(player: int, walk: ShopSchema.WalkInput, _event: Dictionary) -> void:
		worker.get_node_of(player).position.x += walk.metres)
	worker.buy_message_received.connect(func(player: int, buy: ShopSchema.BuyMessage, _event: Dictionary) -> void:
		worker.set_purchases_field(player, buy.number)
		worker.emit_receipt_event(ShopSchema.ReceiptEvent.new(buy.number, buy.item), {target = Ambit.Target.PLAYER, id = player}))
	await worker.retired
