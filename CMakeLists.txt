cmake_minimum_required(VERSION 3.18)
project(wirelag VERSION 0.3.0 LANGUAGES C
        DESCRIPTION "Keystroke latency console for editors at the far end of a serial line")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(WIRELAG_TESTS "Build the tests (needs cmocka)" OFF)
option(WIRELAG_BENCH "Build the benchmarks" OFF)
option(WIRELAG_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(WIRELAG_POSIX "On Linux, build as for other systems, to test that" OFF)
option(WIRELAG_WERROR "Treat compiler warnings as errors" OFF)
set(WIRELAG_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

# macOS declares lgamma_r only under _REENTRANT.
add_compile_definitions(_GNU_SOURCE _REENTRANT WIRELAG_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wcast-qual)
if(WIRELAG_POSIX)
  add_compile_definitions(WIRELAG_POSIX) # for the tests of what only Linux can do
endif()
if(WIRELAG_WERROR)
  add_compile_options(-Werror)
endif()
if(WIRELAG_SANITIZE)
  add_compile_options(-fsanitize=${WIRELAG_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WIRELAG_SANITIZE})
endif()

include(GNUInstallDirs)
add_subdirectory(src)
if(WIRELAG_TESTS OR WIRELAG_BENCH OR WIRELAG_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
