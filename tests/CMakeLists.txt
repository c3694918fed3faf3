find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(opsmith_tests ${sources})
target_link_libraries(opsmith_tests PRIVATE app hwy::hwy nlohmann_json::nlohmann_json SQLite::SQLite3 GTest::gmock_main)
target_compile_definitions(opsmith_tests PRIVATE OPSMITH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(opsmith_tests PRIVATE -O0)
gtest_discover_tests(opsmith_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)
