target_sources(blanch_bench PRIVATE realtime_bench.cpp)
