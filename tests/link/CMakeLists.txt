# The shim is loaded into shells and tmux as well, so it must not need a sanitizer's runtime.
set_directory_properties(PROPERTIES LINK_OPTIONS "")
file(GLOB shim_sources CONFIGURE_DEPENDS shim/*.c)
add_library(serial_shim MODULE ${shim_sources})
target_include_directories(serial_shim PRIVATE ${PROJECT_SOURCE_DIR}/tests
                                               ${PROJECT_SOURCE_DIR}/include)
target_compile_options(serial_shim PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_libraries(serial_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(serial_shim PROPERTIES PREFIX ""
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(wl_support serial_shim)
