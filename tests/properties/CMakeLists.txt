find_package(rapidcheck QUIET)
blanch_needs(BLANCH_BUILD_TESTS "the property tests" rapidcheck)

blanch_test_suite(properties FOLDERS . LIBRARIES test_processors rapidcheck)
