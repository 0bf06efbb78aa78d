# Apart from depthwall_tests, because the client has its own copy of the messages.
add_executable(depthwall_client_tests
  example_test.cpp keys_test.cpp stream_test.cpp trade_filter_test.cpp
  ../support/process.cpp ${PROJECT_SOURCE_DIR}/tools/bench/child_process.cpp ../support/services.cpp)
target_link_libraries(depthwall_client_tests PRIVATE
  depthwall::client depthwall_core PkgConfig::glib GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_options(depthwall_client_tests PRIVATE ${test_optimisation})
target_compile_definitions(depthwall_client_tests PRIVATE
  DEPTHWALL_CMAKE="${CMAKE_COMMAND}" DEPTHWALL_GENERATOR="${CMAKE_GENERATOR}" DEPTHWALL_CXX="${CMAKE_CXX_COMPILER}"
  DEPTHWALL_SOURCE="${PROJECT_SOURCE_DIR}" DEPTHWALL_BUILD="${PROJECT_BINARY_DIR}")
add_dependencies(depthwall_client_tests depthwall)
gtest_discover_tests(depthwall_client_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

set(python_test ${CMAKE_CURRENT_SOURCE_DIR}/python_client_test.sh $<TARGET_FILE:depthwall>)
add_test(NAME PythonClient COMMAND ${python_test} python_client_test.py)
add_test(NAME PythonRecords COMMAND ${python_test} python_records_test.py Failover Requests)
add_test(NAME PythonRecordsAsArrow COMMAND ${python_test} python_records_test.py Arrow)
set_tests_properties(PythonClient PythonRecords PythonRecordsAsArrow PROPERTIES TIMEOUT 300)
set_tests_properties(PythonRecordsAsArrow PROPERTIES
  ENVIRONMENT PYTHON=${PROJECT_SOURCE_DIR}/build/tools/tables/bin/python SKIP_RETURN_CODE 77)

add_test(NAME PythonFiles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python_files_test.sh $<TARGET_FILE:depthwall>)
set_tests_properties(PythonFiles PROPERTIES TIMEOUT ${test_timeout} SKIP_RETURN_CODE 77)
