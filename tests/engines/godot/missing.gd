extends "story.gd"


func tell() -> void:
	for node: AmbitNode in [add_worker(), add_client(7, {})]:
		assert(not node.is_open() and "native library is not loaded" in node.error_text)
	await physics_frame
