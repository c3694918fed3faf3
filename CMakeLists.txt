cmake_minimum_required(VERSION 3.25)
project(opsmith VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

option(OPSMITH_TESTS "Build the tests" ON)
option(OPSMITH_FUZZ "Build the libFuzzer targets (needs clang)" OFF)

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

include(cmake/layer.cmake)

opsmith_layer(base PUBLIC fmt::fmt Threads::Threads PRIVATE hwy::hwy_contrib)
opsmith_layer(chips PUBLIC base PRIVATE tomlplusplus::tomlplusplus)
opsmith_embed(chips src/chips/chips.toml)
opsmith_layer(model PUBLIC chips)
opsmith_layer(readers PUBLIC model PRIVATE hwy::hwy simdjson::simdjson SQLite::SQLite3)
opsmith_layer(analysis PUBLIC model)
opsmith_layer(render PUBLIC model PRIVATE nlohmann_json::nlohmann_json)
opsmith_layer(app PUBLIC readers analysis render PRIVATE CLI11::CLI11)
target_compile_definitions(app PRIVATE OPSMITH_VERSION="${PROJECT_VERSION}")

add_executable(opsmith src/main.cc)
target_link_libraries(opsmith PRIVATE app)
install(TARGETS opsmith)

if(OPSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OPSMITH_FUZZ OR OPSMITH_TESTS)
  add_subdirectory(fuzz)
endif()
