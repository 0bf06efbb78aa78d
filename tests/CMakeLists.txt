find_package(GTest REQUIRED)
include(GoogleTest)

# Most tests take longer to compile than to run.
if(DEPTHWALL_SANITIZE)
  set(test_optimisation -O0)
  set(test_timeout 900)
else()
  set(test_optimisation -O1)
  set(test_timeout 300)
endif()

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/client/[^/]*$|/fuzzer_main.cpp$")
add_executable(depthwall_tests ${sources})
target_link_libraries(depthwall_tests PRIVATE
  depthwall_tools GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json
  PkgConfig::stb PkgConfig::isal PkgConfig::zlib PkgConfig::zmq PkgConfig::zstd)
target_compile_options(depthwall_tests PRIVATE ${test_optimisation})
set_source_files_properties(support/fibre_team.cpp support/shuffled_driver.cpp support/shuffled_stream.cpp
  support/simulated_cluster.cpp
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
precompile_under_sanitizers(depthwall_tests gmock/gmock.h nlohmann/json.hpp)
set_source_files_properties(released/released_formats_test.cpp PROPERTIES
  COMPILE_DEFINITIONS DEPTHWALL_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(depthwall_tests depthwall)
gtest_discover_tests(depthwall_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT ${test_timeout})

add_subdirectory(client)
add_subdirectory(fuzz)
add_subdirectory(web)
