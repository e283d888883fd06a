target_sources(blanch_bench PRIVATE trackers_bench.cpp)
