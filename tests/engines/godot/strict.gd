extends SceneTree
## Godot's analyser as the linter. The first run makes errors of its warnings, and the second loads the scripts.


func _initialize() -> void:
	if OS.get_cmdline_user_args():
		for setting in ProjectSettings.get_property_list():
			var path: String = setting.name
			if path.begins_with("debug/gdscript/warnings/") and setting.type == TYPE_INT:
				if ProjectSettings.get_setting(path) or path.ends_with("untyped_declaration"):
					ProjectSettings.set_setting(path, 2)
		ProjectSettings.set_setting("debug/gdscript/warnings/directory_rules", {})
		ProjectSettings.save()
	else:
		for each in ProjectSettings.get_global_class_list():
			assert(load(each.path) is GDScript)
	print("done")
	quit()
