# One row is against Eigen's NMF.
if(NOT TARGET bench_nmf)
  add_subdirectory(../nmf nmf)
endif()

target_sources(blanch_bench PRIVATE network_bench.cpp pipelines_bench.cpp trackers_bench.cpp)
