# Makes build/python/, a folder for PYTHONPATH: photic is the source, and _photic is what is generated or compiled.
find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR PHOTIC_SANITIZE) # Python cannot load a sanitized library
    return()
endif()

set(folder ${PROJECT_BINARY_DIR}/python/_photic)
file(MAKE_DIRECTORY ${folder})
file(TOUCH ${folder}/__init__.py ${folder}/py.typed)
file(CREATE_LINK ${CMAKE_CURRENT_LIST_DIR}/photic ${PROJECT_BINARY_DIR}/python/photic SYMBOLIC)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h)
add_custom_command(OUTPUT ${folder}/api.py ${folder}/records.py
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/generate.py ${CMAKE_C_COMPILER}
                           ${PROJECT_SOURCE_DIR}/include $<TARGET_SONAME_FILE_NAME:photic_library> ${folder}
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}/lib
                   COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_SONAME_FILE:photic_library>
                           ${folder}/lib/$<TARGET_SONAME_FILE_NAME:photic_library>
                   DEPENDS ${CMAKE_CURRENT_LIST_DIR}/generate.py ${headers} COMMENT "Generating the Python bindings" VERBATIM)
add_library(photic_python MODULE ${CMAKE_CURRENT_LIST_DIR}/interrupt.c ${folder}/api.py)
set_target_properties(photic_python PROPERTIES OUTPUT_NAME interrupt LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(photic_python photic_library)
