# Installing. Each target in photic_companions is a program or a module that belongs beside the library.

set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where the library goes, below the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(TARGET photic-vdb)
    list(APPEND photic_companions photic-vdb)
endif()
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(photic PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
set_target_properties(photic_library ${photic_companions} PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(photic photic_library ${photic_companions} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(photic_library PROPERTIES EXPORT_NAME photic)

# All that `cmake --install` and the wheel need.
add_custom_target(installed DEPENDS ${photic_companions} shell_files $<TARGET_NAME_IF_EXISTS:photic_python>)
install(TARGETS photic)
install(TARGETS photic_library EXPORT photic INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ${photic_companions} DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/licenses/photic)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# ---- CMake and pkg-config, both relative to where they lie ----

install(EXPORT photic NAMESPACE photic:: FILE photic-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/photic)
write_basic_package_version_file(photic-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/photic-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/photic)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/photic.pc.in photic.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/photic.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# ---- The manual page and the completions, which the program prints ----

function(install_printed path)
    set(file ${PROJECT_BINARY_DIR}/share/${path})
    cmake_path(GET path PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
    add_custom_command(OUTPUT ${file} COMMAND photic ${ARGN} > ${file}.part
                       COMMAND ${CMAKE_COMMAND} -E rename ${file}.part ${file} DEPENDS photic COMMENT "Printing ${path}")
    target_sources(shell_files PRIVATE ${file})
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

add_custom_target(shell_files ALL)
install_printed(man/man1/photic.1 man)
install_printed(bash-completion/completions/photic completions bash)
install_printed(zsh/site-functions/_photic completions zsh)
install_printed(fish/vendor_completions.d/photic.fish completions fish)

# ---- Libraries from a conda environment come along ----

get_filename_component(environment ${embree_DIR}/../../.. REALPATH)
if(EXISTS ${environment}/conda-meta)
    option(PHOTIC_BUNDLE "Install private copies of the conda environment's libraries" ON)
endif()
if(NOT PHOTIC_BUNDLE)
    return()
endif()

if(PHOTIC_OIDN)
    file(GLOB opened RELATIVE ${environment}/lib ${environment}/lib/libOpenImageDenoise_device_*.so.*)
    list(APPEND opened libOpenImageDenoise.so.2)
endif()
if(PHOTIC_ASSIMP)
    list(APPEND opened libassimp.so.${assimp_VERSION_MAJOR})
endif()
set(files "\"\${root}/${CMAKE_INSTALL_BINDIR}/photic\"")
foreach(target photic_library ${photic_companions})
    string(APPEND files " \"\${root}/${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:${target}>\"")
endforeach()
list(JOIN opened " " opened)
install(CODE "
    cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE root)
    set(root \"\$ENV{DESTDIR}\${root}\")
    set(ENV{PATH} \"${environment}/bin:\$ENV{PATH}\")
    execute_process(COMMAND python \"${PROJECT_SOURCE_DIR}/tools/bundle.py\" --environment \"${environment}\"
                            --libraries \"\${root}/${CMAKE_INSTALL_LIBDIR}\" --opened ${opened} --files ${files}
                            --licences \"\${root}/${CMAKE_INSTALL_DATADIR}/licenses/photic\" COMMAND_ERROR_IS_FATAL ANY)")
