target_sources(blanch_bench PRIVATE pitch_bench.cpp)
