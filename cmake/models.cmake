# The libraries behind the model readers.
option(PHOTIC_DRACO "Read glTF meshes that are compressed by Draco" ON)
option(PHOTIC_ASSIMP "Read FBX files, and the materials of OBJ files" ON)

find_package(meshoptimizer REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(photic_internals PUBLIC meshoptimizer::meshoptimizer ZLIB::ZLIB)

if(PHOTIC_DRACO)
    enable_language(CXX)
    find_package(draco REQUIRED)
    target_sources(photic_internals PRIVATE src/io/gltf/draco.cpp)
    set_target_properties(photic_internals PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
    target_compile_definitions(photic_internals PUBLIC PHOTIC_WITH_DRACO)
    target_link_libraries(photic_internals PRIVATE draco::draco)
endif()

# assimp is opened at run time, from the folders in which the library's own dependencies lie.
if(PHOTIC_ASSIMP)
    find_package(assimp 6 REQUIRED)
    target_include_directories(photic_internals SYSTEM PRIVATE
                               $<TARGET_PROPERTY:assimp::assimp,INTERFACE_INCLUDE_DIRECTORIES>)
    target_compile_definitions(photic_internals PUBLIC PHOTIC_ASSIMP_LIBRARY="libassimp.so.${assimp_VERSION_MAJOR}")
else()
    file(GLOB assimp_sources src/io/assimp/*.c)
    set_source_files_properties(${assimp_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()
