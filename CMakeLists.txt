cmake_minimum_required(VERSION 3.22)
project(photic VERSION 0.1.0 LANGUAGES C)

option(PHOTIC_WERROR "Treat compiler warnings as errors" OFF)
option(PHOTIC_OIDN "Denoise with Open Image Denoise" ON)
option(PHOTIC_TESTS "Build the tests" OFF)
option(PHOTIC_FUZZ "Build tests/fuzz/ with clang's libFuzzer" OFF)
set(PHOTIC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno $<$<BOOL:${PHOTIC_WERROR}>:-Werror>)
if(PHOTIC_FUZZ)
    set(PHOTIC_SANITIZE address,undefined,fuzzer-no-link)
endif()
if(PHOTIC_SANITIZE)
    add_compile_options(-fsanitize=${PHOTIC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    # That check needs a C++ runtime, which clang leaves out of a C program.
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=vptr>)
    # ASan calls dlopen from its own library, which a RUNPATH does not reach but the older RPATH does.
    add_link_options(-fsanitize=${PHOTIC_SANITIZE} LINKER:--disable-new-dtags)
endif()

find_package(Threads REQUIRED)
find_package(embree 4.4 REQUIRED)
find_package(EXPAT 2.5 REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(OpenEXR 3.3 REQUIRED)
find_package(PNG REQUIRED)

# Debian's Jansson has no CMake package, and conda-forge's names the library without its folder.
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
add_library(jansson::jansson UNKNOWN IMPORTED)
set_target_properties(jansson::jansson PROPERTIES IMPORTED_LOCATION ${JANSSON_LIBRARY}
                                                  INTERFACE_INCLUDE_DIRECTORIES ${JANSSON_INCLUDE_DIR})

find_library(WEBP_LIBRARY webp REQUIRED)
find_path(WEBP_INCLUDE_DIR webp/decode.h REQUIRED)

# The tests link this archive to reach the internals; everything else uses the shared library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "cpu/(wavefront|image_rows).c$")
add_library(photic_internals STATIC ${sources})
include(cmake/kernels.cmake)
include(cmake/cuda.cmake)
target_include_directories(photic_internals PUBLIC include src)
target_include_directories(photic_internals SYSTEM PRIVATE ${WEBP_INCLUDE_DIR})
target_link_libraries(photic_internals PUBLIC embree jansson::jansson libjpeg-turbo::jpeg OpenEXR::OpenEXRCore
                                              PNG::PNG ${WEBP_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

target_link_libraries(photic_internals PRIVATE EXPAT::EXPAT)
# Embree may need a later libstdc++ than the compiler's, and then has it beside itself.
target_link_directories(photic_internals PUBLIC $<TARGET_FILE_DIR:embree>)

include(cmake/models.cmake)

# Only its headers are needed here. It is loaded at run time, from the program's run path.
if(PHOTIC_OIDN)
    find_package(OpenImageDenoise 2.3 REQUIRED)
    target_compile_definitions(photic_internals PUBLIC PHOTIC_HAS_OIDN)
    target_include_directories(photic_internals SYSTEM
                               PRIVATE $<TARGET_PROPERTY:OpenImageDenoise,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

add_library(photic_library SHARED src/api/exports.map)
# Before 1.0, any minor version may change the option structs.
set_target_properties(photic_library PROPERTIES OUTPUT_NAME photic VERSION ${PROJECT_VERSION} LINKER_LANGUAGE C
                                                SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(photic_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(photic_library PRIVATE -Wl,--whole-archive photic_internals -Wl,--no-whole-archive)
target_link_options(photic_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map)
if(NOT PHOTIC_SANITIZE) # clang leaves a sanitizer's symbols to the program
    target_link_options(photic_library PRIVATE LINKER:--no-undefined)
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS apps/cli/*.c)
add_executable(photic ${cli_sources})
target_link_libraries(photic PRIVATE photic_library jansson::jansson Threads::Threads m)

file(GLOB clients CONFIGURE_DEPENDS examples/*.c bench/*.c)
foreach(source ${clients})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE photic_library m)
endforeach()
include(src/io/vdb/reader.cmake)

include(apps/viewer/viewer.cmake)
include(cmake/mpi.cmake)
include(python/python.cmake)
include(cmake/install.cmake)

if(PHOTIC_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
