@abstract
class_name AmbitNode
extends Node
## What [AmbitClient] and [AmbitWorker] share.
##
## A call that fails returns a negative [enum Ambit.ErrorCode], and pushes an error with its cause.
## A Vector3 or a Transform3D is in Godot's global space, whose zero is at [method get_origin]. Wherever a
## position is a Variant, three absolute numbers will do too.

const _MISSING := (
	"Ambit's native library is not loaded. It must be in addons/ambit/bin, and needs Godot 4.5 or later"
	+ " in single precision, on x86-64 Linux or Windows. Open the project in the editor once."
)

## The cause of the latest call that failed.
var error_text := ""

# By name, so that the scripts still load without the library, and can say that it is missing.
var _native: Object = ClassDB.instantiate(&"AmbitNative") if ClassDB.class_exists(&"AmbitNative") else null
var _is_open := false


func is_open() -> bool:
	return _is_open


## The absolute position of Godot's zero.
@abstract func get_origin() -> PackedFloat64Array


func to_absolute(position: Vector3) -> PackedFloat64Array:
	var origin := get_origin()
	return [origin[0] + position.x, origin[1] + position.y, origin[2] + position.z]


func from_absolute(x: float, y: float, z: float) -> Vector3:
	var origin := get_origin()
	return Vector3(x - origin[0], y - origin[1], z - origin[2])


func describe_error(error: int) -> String:
	return _or(_invoke("describe_error", [error]), "")


## For a backend, which alone may hold the key. [param claims] has [code]player[/code], and any other members of
## ambit_claims_t. Returns base64, or "".
func make_token(key: String, gateways: String, claims: Dictionary, lifetime_s := 30, timeout_s := 10) -> String:
	return _or(_invoke("make_token", [key, gateways, claims, lifetime_s, timeout_s]), "")


## The key of a gateway that runs with --dev.
func get_dev_key() -> String:
	return _or(_invoke("dev_key"), "")


# Generated code overrides these three.
func _descriptor() -> PackedByteArray:
	return []


func _unpack(_item: int, _packer: AmbitPacker) -> Variant:
	return null


func _deliver(_event: Dictionary) -> void:
	pass


func _invoke(method: StringName, arguments := []) -> Variant:
	if not _native:
		return _fail(Ambit.ErrorCode.ESYSTEM, _MISSING)
	var result: Variant = _native.callv(method, arguments)
	if result is int and result < 0:
		error_text = _native.call(&"error_text")
	return result


func _invoke_packed(method: StringName, before: Array, packer: AmbitPacker, after := []) -> int:
	if packer.fault:
		return _fail(Ambit.ErrorCode.EVALUE, packer.fault)
	return _invoke(method, before + [packer.bytes] + after)


func _fail(error: int, cause: String) -> int:
	error_text = cause
	push_error(cause)
	return error


# A lookup gives false for nothing, and a number for an error.
func _or(result: Variant, otherwise: Variant) -> Variant:
	return result if typeof(result) == typeof(otherwise) else otherwise


func _value(item: int, packed: Variant) -> Variant:
	return _unpack(item, AmbitPacker.new(packed) if packed is PackedByteArray else null)


# Gives an event or an input its typed value, or else its raw bytes as the value.
func _with_value(event: Dictionary) -> Dictionary:
	event.value = _value(event.item, event.get("value")) if event.item else event.data
	return event


func _open(method: StringName, arguments: Array) -> int:
	if _is_open:
		return _fail(Ambit.ErrorCode.EEXISTS, "the node is open already; close it first")
	var descriptor := _descriptor()
	var error: int = _invoke("set_origin", [get_origin()])
	if not error and descriptor:
		error = _invoke("set_schema", [descriptor])
	if not error:
		error = _invoke(method, arguments)
	_is_open = not error
	if error and _native:
		_invoke("close")
	return error


func _close() -> int:
	if not _is_open:
		return 0
	var error: int = _invoke("close")
	_is_open = error == Ambit.ErrorCode.EBUSY
	return error


func _settings(names: Array[String]) -> Dictionary:
	var settings := {}
	for each in names:
		settings[each] = get(each)
	return settings
