extends SceneTree

var client := ShopClient.new()
var receipts := []
var items := {}


func _initialize() -> void:
	Engine.max_fps = 100
	root.add_child(client)
	client.open(OS.read_string_from_stdin(4096))
	client.receipt_event_received.connect(_on_receipt)
	while not (client.get_entity(client.avatar) and client.has_name_field(1000) and client.has_phase_field(1000)):
		await process_frame
	var stall := client.get_entity(1000)
	say({kind = stall.kind, position = stall.absolute, name = client.get_name_field(1000), phase = client.get_phase_field(1000)})

	client.send_walk_input(ShopSchema.WalkInput.new(3))
	var sent := 0
	var left := 20
	while left:
		sent += 1
		left -= int(client.get_stats().resumes_total > 0)
		client.send_buy_message(ShopSchema.BuyMessage.new(sent, "tea"))
		await process_frame
	while receipts.size() < sent:
		await process_frame
	say({
		sent = sent, receipts = receipts, items = items.keys(), purchases = client.get_purchases_field(client.avatar),
		avatar_x = client.get_entity(client.avatar).absolute[0],
	})
	quit(client.close())


func _on_receipt(_entity: int, receipt: ShopSchema.ReceiptEvent) -> void:
	receipts.append(receipt.number)
	items[receipt.item] = true
	if receipts.size() == 20:
		say({halfway = true})


func say(what: Dictionary) -> void:
	print(JSON.stringify(what, "", true, true))
