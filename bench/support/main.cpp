// Runs the benchmarks and prints the table of ratios. It takes Google Benchmark's flags, such as
// --benchmark_filter=nmf/, and --summary for the short table of docs/speed.md.

#include <cstdio>

#include "support/suite.hpp"

int main(int argc, char** argv) {
    const bool succeeded = blanch::bench::run({argv + 1, argv + argc});
    return std::fputs(blanch::bench::report().c_str(), stdout) >= 0 && succeeded ? 0 : 1;
}
