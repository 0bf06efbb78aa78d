# It links only with Clang and DEPTHWALL_SANITIZE=fuzzer. Other builds list it for the linter.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX _test.cpp$)
if(DEPTHWALL_SANITIZE STREQUAL fuzzer)
  add_executable(depthwall_fuzz ${sources} ../support/engine_rig.cpp ../support/fibre_team.cpp ../support/images.cpp
                 ../support/shuffled_driver.cpp ../support/shuffled_stream.cpp)
  target_link_options(depthwall_fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_executable(depthwall_fuzz EXCLUDE_FROM_ALL fuzzer_main.cpp)
endif()
target_link_libraries(depthwall_fuzz PRIVATE
  depthwall_tools GTest::gmock PkgConfig::isal PkgConfig::zlib PkgConfig::zmq PkgConfig::zstd)
