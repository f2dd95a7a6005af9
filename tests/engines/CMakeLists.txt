# Each folder is a platform or an SDK, and gives its name to its tests.
if(NOT AMBIT_PROGRAMS OR CMAKE_CROSSCOMPILING)
    return()
endif()

file(GLOB scripts CONFIGURE_DEPENDS */test_*.py)
foreach(script ${scripts})
    cmake_path(GET script PARENT_PATH folder)
    cmake_path(GET folder FILENAME platform)
    cmake_path(GET script STEM module)
    string(REGEX REPLACE "^test" ${platform} name ${module})
    ambit_python_test(${name} engines ${script} PYTHONPATH=path_list_prepend:${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
