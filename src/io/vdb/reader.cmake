# photic-vdb reads .vdb files for the library, which looks for it in its own folder.
option(PHOTIC_OPENVDB "Read .vdb files, if OpenVDB is found" ON)
if(NOT PHOTIC_OPENVDB)
    return()
endif()
find_library(OPENVDB_LIBRARY openvdb)
if(NOT OPENVDB_LIBRARY)
    message(STATUS "OpenVDB was not found: .vdb files will be refused")
    return()
endif()
cmake_path(GET OPENVDB_LIBRARY PARENT_PATH folder)
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h HINTS ${folder}/../include REQUIRED)
find_library(OPENVDB_TBB_LIBRARY tbb HINTS ${folder} REQUIRED)
# A packaged OpenVDB can need a newer C++ library than the compiler's, and then it has one beside it.
file(GLOB cxx_library ${folder}/libstdc++.so.6)

enable_language(CXX)
add_executable(photic-vdb ${CMAKE_CURRENT_LIST_DIR}/main.cpp)
# OpenVDB's headers take long to optimise, and sanitizers cannot run under the program's memory limit.
set_target_properties(photic-vdb PROPERTIES CXX_STANDARD 17 COMPILE_OPTIONS "-O1;-g0;-Wall;-Wextra" LINK_OPTIONS "")
target_include_directories(photic-vdb SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
target_link_libraries(photic-vdb PRIVATE ${OPENVDB_LIBRARY} ${OPENVDB_TBB_LIBRARY} ${cxx_library})
add_dependencies(photic_library photic-vdb)
