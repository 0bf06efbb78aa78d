# Debian's packages serve only its own Python.
foreach(part Server Page)
  string(TOLOWER ${part} file)
  add_test(NAME Web${part} COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/${file}_test.py --verbose)
  set_tests_properties(Web${part} PROPERTIES TIMEOUT ${test_timeout} SKIP_RETURN_CODE 77
    ENVIRONMENT "DEPTHWALL=$<TARGET_FILE:depthwall>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/deploy")
endforeach()
