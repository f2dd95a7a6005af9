extends SceneTree
## A test, which overrides tell(). Its arguments are a gateway's addresses for workers and for clients.

const MOON := 384400000.0

var arguments := OS.get_cmdline_user_args()


func _initialize() -> void:
	Engine.max_fps = 60
	await process_frame
	await tell()
	print("done")
	quit()


func tell() -> void:
	await process_frame


func until(condition: Callable) -> void:
	while not condition.call():
		await process_frame


func add_worker(settings := {}) -> AmbitWorker:
	var worker: AmbitWorker = load("res://shop_worker.gd").new()
	worker.gateways = arguments[0]
	worker.dev_secret = true
	worker.origin_x = MOON
	for key: String in settings:
		worker.set(key, settings[key])
	root.add_child(worker)
	return worker


func add_client(player: int, scenes: Dictionary[int, PackedScene]) -> AmbitClient:
	var client: AmbitClient = load("res://shop_client.gd").new()
	client.dev_login = true
	client.dev_gateway = arguments[1]
	client.dev_player = player
	client.scenes = scenes
	root.add_child(client)
	return client


func add_node(position: Vector3) -> Node3D:
	var node := Node3D.new()
	node.position = position
	root.add_child(node)
	return node


func packed(node: Node3D) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene
