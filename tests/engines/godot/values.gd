extends "story.gd"
## Reads each field of vectors.json from its bytes, and writes it again, through the generated code.

const INDICES := {health = 0, name = 1, inventory = 2, orders = 3, all = 4, phase = 5, motion = 6, is_open = 0}

var worker := SampleWorker.new()


func plain(value: Variant) -> Variant:
	if value is Object:
		var members: Array = value.get_script().get_script_property_list().filter(
			func(each: Dictionary) -> bool: return each.usage & PROPERTY_USAGE_SCRIPT_VARIABLE)
		return members.map(func(each: Dictionary) -> Variant: return plain(value.get(each.name)))
	if value is Dictionary:
		return value.keys().map(func(key: Variant) -> Array: return [key, plain(value[key])])
	if value is Vector2 or value is Vector3 or value is Quaternion:
		return range(2 if value is Vector2 else 3 if value is Vector3 else 4).map(func(i: int) -> float: return value[i])
	if value is PackedByteArray:
		return value.hex_encode()
	return ([] + value).map(plain) if value is Array else value


func tell() -> void:
	for name: String in ["awkward", "words"]:
		for end: String in ["schema", "client", "worker"]:
			assert(load("res://%s_%s.gd" % [name, end]).can_instantiate())
	for name in ClassDB.get_class_list():
		var could_clash := ["Type", "Input", "Message", "Event"].any(name.ends_with)
		assert(not could_clash or name in ["Input", "InputEvent", "VisualShaderNodeInput"], name)
	worker.gateways = arguments[0]
	worker.dev_secret = true
	root.add_child(worker)
	for vector: Dictionary in JSON.parse_string(FileAccess.get_file_as_string(arguments[1])):
		var index: int = INDICES[vector.name]
		for entity: int in [1, 2]:
			worker.spawn(entity, SampleSchema.Kind.DOOR if vector.name == "is_open" else SampleSchema.Kind.BOT, Transform3D())
		assert(worker.call("set_sampled" if index > 4 else "set_field", 1, index, vector.hex.hex_decode()) == 0)
		var value: Variant = worker.call("get_%s_field" % vector.name, 1)
		assert(worker.call("set_%s_field" % vector.name, 2, value, int(vector.name == "orders")) == 0)
		print(JSON.stringify({hex = worker.get_field(2, index).hex_encode(), value = plain(value)}, "", true, true))
		worker.destroy(1)
		worker.destroy(2)

	worker.spawn(1, SampleSchema.Kind.BOT, Transform3D())
	var all := SampleSchema.EverythingType.new()
	all.depth = 1 << 40
	assert(worker.set_all_field(1, all) == 0, "the defaults are allowed")
	assert(worker.get_all_field(1).depth == -10 and worker.get_all_field(1).year == 1900)
	all.corners.pop_back()
	assert(worker.set_all_field(1, all) == Ambit.ErrorCode.EVALUE and "there must be 3" in worker.error_text)
	worker.free()

	var words := WordsWorker.new()
	words.gateways = arguments[0]
	words.dev_secret = true
	root.add_child(words)
	words.spawn(1, WordsSchema.Kind.PI_, Transform3D())
	var timer := WordsSchema.TimerType.new(false, true)
	assert(words.set_raw_field(1, [[{}, {WordsSchema.NodeType.NAN_: timer}]]) == 0)
	assert(words.get_raw_field(1)[0][1][WordsSchema.NodeType.NAN_].func_)
