# A user's project, which .ci/install builds against the archive.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES C CXX)
find_package(photic 0.1 REQUIRED)

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE photic::photic)

add_library(extension SHARED extension.cpp)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE extension photic::photic)
