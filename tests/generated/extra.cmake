target_sources(${target} PRIVATE generated/random_expression.cpp $<TARGET_OBJECTS:isokern_loops>)

# Its expressions are compared among all devices in one test.
add_test(NAME generated COMMAND ${target} --gtest_brief=1)
set_tests_properties(generated PROPERTIES ENVIRONMENT ISOKERN_TEST_WITHOUT_POCL=1 COST 20)
add_test(NAME opencl/generated COMMAND ${target} --gtest_brief=1 --gtest_filter=RandomExpressions.*:*/opencl*)
set_tests_properties(opencl/generated PROPERTIES LABELS opencl COST 20)
set(launcher own)
