class_name AmbitPacker
## A value as the C codec takes it. Only generated code needs this class.
##
## The codec checks ranges. This checks only what would not fit in memory.

var bytes: PackedByteArray
var fault := "" ## Why the value cannot be sent, or "".
var _subject := ""


func _init(packed := PackedByteArray()) -> void:
	bytes = packed


static func sized(subject: String, size: int) -> AmbitPacker:
	var packer := AmbitPacker.new()
	packer._subject = subject
	packer.bytes.resize(size)
	packer.bytes.fill(0)
	return packer


func has(value: Object, type: String) -> bool:
	if value == null:
		_refuse("null where a %s belongs" % type)
	return value != null


## Returns how many elements to put.
func exactly(count: int, length: int) -> int:
	return count if count == length else _refuse("%d elements where there must be %d" % [count, length])


## Returns how many elements to put.
func put_count(at: int, count: int, most: int) -> int:
	if count > most:
		return _refuse("%d elements where the limit is %d" % [count, most])
	bytes.encode_u32(at, count)
	return count


func put_bool(at: int, value: bool) -> void:
	bytes[at] = int(value)


func put_int32(at: int, value: int) -> void:
	bytes.encode_s32(at, value)
	if bytes.decode_s32(at) != value:
		_refuse("%d, which is out of range" % value)


func put_int64(at: int, value: int) -> void:
	bytes.encode_s64(at, value)


func put_float(at: int, value: float) -> void:
	bytes.encode_double(at, value)


func put_doubles(at: int, value: PackedFloat64Array, count: int) -> void:
	for i in exactly(value.size(), count):
		put_float(at + 8 * i, value[i])


func put_vector2(at: int, value: Vector2) -> void:
	put_doubles(at, [value.x, value.y], 2)


func put_vector3(at: int, value: Vector3) -> void:
	put_doubles(at, [value.x, value.y, value.z], 3)


func put_quaternion(at: int, value: Quaternion) -> void:
	put_doubles(at, [value.x, value.y, value.z, value.w], 4)


func put_string(at: int, value: String, most: int) -> void:
	var text := value.to_utf8_buffer()
	if text.size() > most:
		_refuse("a text of %d bytes where the limit is %d" % [text.size(), most])
		return
	for i in text.size():
		bytes[at + i] = text[i]


func put_bytes(at: int, value: PackedByteArray, most: int) -> void:
	for i in put_count(at, value.size(), most):
		bytes[at + 4 + i] = value[i]


func take_bool(at: int) -> bool:
	return bytes[at] != 0


func take_int32(at: int) -> int:
	return bytes.decode_s32(at)


func take_int64(at: int) -> int:
	return bytes.decode_s64(at)


func take_float(at: int) -> float:
	return bytes.decode_double(at)


func take_doubles(at: int, count: int) -> PackedFloat64Array:
	return bytes.slice(at, at + 8 * count).to_float64_array()


func take_vector2(at: int) -> Vector2:
	return Vector2(take_float(at), take_float(at + 8))


func take_vector3(at: int) -> Vector3:
	return Vector3(take_float(at), take_float(at + 8), take_float(at + 16))


func take_quaternion(at: int) -> Quaternion:
	return Quaternion(take_float(at), take_float(at + 8), take_float(at + 16), take_float(at + 24))


func take_string(at: int, _most: int) -> String:
	# Behind a space, since Godot would drop a leading U+FEFF.
	return (" ".to_utf8_buffer() + bytes.slice(at, bytes.find(0, at))).get_string_from_utf8().substr(1)


func take_bytes(at: int, _most: int) -> PackedByteArray:
	return bytes.slice(at + 4, at + 4 + take_int32(at))


func _refuse(what: String) -> int:
	if fault.is_empty():
		fault = "%s has %s" % [_subject, what]
	return 0
