target_sources(blanch_bench PRIVATE direction_bench.cpp)
