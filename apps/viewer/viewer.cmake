# The module that `photic view` loads, with the page built in.
option(PHOTIC_VIEWER "Build the viewer, if libmicrohttpd is found" ON)
if(NOT PHOTIC_VIEWER)
    return()
endif()
find_library(MICROHTTPD_LIBRARY microhttpd)
find_path(MICROHTTPD_INCLUDE_DIR microhttpd.h)
if(NOT MICROHTTPD_LIBRARY OR NOT MICROHTTPD_INCLUDE_DIR)
    message(STATUS "libmicrohttpd was not found: there will be no viewer")
    return()
endif()

set(folder ${CMAKE_CURRENT_LIST_DIR})
file(GLOB page_files CONFIGURE_DEPENDS ${folder}/page/*)
add_custom_command(OUTPUT viewer_page.c
                   COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=viewer_page.c -P ${folder}/embed.cmake
                   DEPENDS ${page_files} ${folder}/embed.cmake VERBATIM)

file(GLOB viewer_sources CONFIGURE_DEPENDS ${folder}/*.c)
add_library(photic_viewer MODULE ${viewer_sources} viewer_page.c apps/cli/report.c)
set_target_properties(photic_viewer PROPERTIES OUTPUT_NAME photic-viewer)
target_include_directories(photic_viewer PRIVATE ${folder})
target_include_directories(photic_viewer SYSTEM PRIVATE ${MICROHTTPD_INCLUDE_DIR})
target_link_libraries(photic_viewer PRIVATE photic_library ${MICROHTTPD_LIBRARY} jansson::jansson libjpeg-turbo::jpeg
                                            Threads::Threads m)
add_dependencies(photic photic_viewer)
list(APPEND photic_companions photic_viewer)
