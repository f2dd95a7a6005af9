extends Node3D


func _ambit_predict(input: Variant) -> void:
	position.x += input.metres
