find_package(cmocka REQUIRED)

# One program for each file.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE photic_internals cmocka::cmocka)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
