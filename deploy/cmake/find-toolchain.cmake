# Sets AMBIT_TOOLCHAIN, unless you have, to the folder that deploy/toolchain.sh makes.
macro(ambit_find_toolchain name)
    list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES AMBIT_TOOLCHAIN)
    if(NOT AMBIT_TOOLCHAIN)
        execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../toolchain.sh ${name} OUTPUT_VARIABLE ambit_folder
                        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
        set(AMBIT_TOOLCHAIN ${ambit_folder} CACHE PATH "Ambit's dependencies for ${name}")
    endif()
endmacro()
