extends "story.gd"
## The manual's server and two of its players, in one process.


func tell() -> void:
	var server: AmbitWorker = load("res://server.gd").new()
	server.gateways = arguments[0]
	root.add_child(server)
	var players: Array[AmbitClient] = []
	for i in 2:
		players.append(load("res://player.gd").new())
		players[i].dev_gateway = arguments[1]
		root.add_child(players[i])
	await until(func() -> bool: return players[0].get_scene(players[1].avatar) and players[1].get_scene(players[0].avatar))
	var seen := players[0].get_scene(players[1].avatar)
	var start := seen.position.x
	Input.action_press(&"ui_right")
	await until(func() -> bool: return seen.position.x > start + 1)
