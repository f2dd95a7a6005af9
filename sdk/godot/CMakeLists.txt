# The GDExtension. Its one header comes from Godot itself: $GODOT, or else the toolchain's.
set(header ${CMAKE_CURRENT_BINARY_DIR}/gdextension_interface.h)
add_custom_command(OUTPUT ${header} VERBATIM
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/godot.sh --headless --quiet --dump-gdextension-interface)
add_custom_target(ambit_godot_interface DEPENDS ${header})

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
add_library(ambit_godot MODULE ${sources})
add_dependencies(ambit_godot ambit_godot_interface)
ambit_strict(ambit_godot)
target_include_directories(ambit_godot SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ambit_godot PRIVATE ambit_bundled)
set_target_properties(ambit_godot PROPERTIES PREFIX "")
