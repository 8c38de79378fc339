# Builds the CPU kernels once for each vector width, and the tables that they read, into photic_internals.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(PHOTIC_LANES "4;8;16" CACHE STRING "Vector widths to build; 1 always is")
    set(lane_flags_4 -march=x86-64-v2)
    set(lane_flags_8 -march=x86-64-v3)
    set(lane_flags_16 -march=x86-64-v4)
else()
    set(PHOTIC_LANES "4" CACHE STRING "Vector widths to build; 1 always is")
endif()

# Records hold floats and integers side by side, and the kernels read both as floats.
add_library(photic_kernel_flags INTERFACE)
target_compile_options(photic_kernel_flags INTERFACE -fno-strict-aliasing -fno-trapping-math)
# Masks meet by & and |, also where one lane makes them booleans.
target_compile_options(photic_kernel_flags INTERFACE $<$<C_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical>)
target_include_directories(photic_kernel_flags INTERFACE include src)
target_link_libraries(photic_internals PUBLIC photic_kernel_flags)

foreach(lanes ${PHOTIC_LANES} 1)
    add_library(photic_lanes_${lanes} OBJECT src/device/cpu/wavefront.c src/device/cpu/image_rows.c)
    target_compile_definitions(photic_lanes_${lanes} PRIVATE LANES=${lanes})
    target_compile_options(photic_lanes_${lanes} PRIVATE ${lane_flags_${lanes}} -ffp-contract=fast)
    target_link_libraries(photic_lanes_${lanes} PRIVATE photic_kernel_flags embree)
    target_sources(photic_internals PRIVATE $<TARGET_OBJECTS:photic_lanes_${lanes}>)
    target_compile_definitions(photic_internals PRIVATE HAS_${lanes}_LANES)
endforeach()

add_executable(make_tables tools/make_tables.c)
target_link_libraries(make_tables PRIVATE photic_kernel_flags m)
add_custom_command(OUTPUT tables.c COMMAND make_tables > tables.part COMMAND ${CMAKE_COMMAND} -E rename tables.part tables.c
                   DEPENDS make_tables COMMENT "Integrating the material tables")
target_sources(photic_internals PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/tables.c)
