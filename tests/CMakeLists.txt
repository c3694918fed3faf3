find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(opsmith_tests ${sources})
target_link_libraries(opsmith_tests PRIVATE app machine hwy::hwy nlohmann_json::nlohmann_json SQLite::SQLite3 GTest::gmock_main)
target_compile_definitions(opsmith_tests PRIVATE OPSMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(opsmith_tests PRIVATE -O0)
opsmith_precompile(opsmith_tests <gmock/gmock.h> <nlohmann/json.hpp>)
gtest_discover_tests(opsmith_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)

# These build and run programs with the opsmith that was just built.
set(OPSMITH_TEST_CACHE ${PROJECT_BINARY_DIR}/test-cache CACHE PATH "The build cache of the programs that tests run")
file(GLOB sources CONFIGURE_DEPENDS run/*.cc)
add_executable(run_tests ${sources})
add_dependencies(run_tests opsmith)
target_link_libraries(run_tests PRIVATE toolchain nlohmann_json::nlohmann_json GTest::gmock_main)
target_compile_definitions(run_tests PRIVATE OPSMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           OPSMITH_PROGRAM="$<TARGET_FILE:opsmith>" OPSMITH_TEST_CACHE="${OPSMITH_TEST_CACHE}")
target_compile_options(run_tests PRIVATE -O0)
opsmith_precompile(run_tests <gmock/gmock.h> <nlohmann/json.hpp>)
# Tests are discovered after linking, so a new kernel has to cause that.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS kernels/*.asc)
file(CONFIGURE OUTPUT kernels.list CONTENT "${kernels}")
set_property(TARGET run_tests PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/kernels.list)
gtest_discover_tests(run_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)
