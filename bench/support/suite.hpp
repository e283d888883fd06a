#pragma once

// Named benchmarks, and the table of ratios between them. A file declares its own:
//
//     const bench::Area area([] {
//         bench::add("fft/ours", [] { return [fft = RealFft<float>(512)]() mutable { ... }; });
//         bench::add_ratio({.work = "FFT", .ours = "fft/ours", .peers = {"fft/fftw"}, .target =
//         2});
//     });

#include <functional>
#include <string>
#include <vector>

namespace blanch::bench {

/// What is timed.
using Work = std::function<void()>;

/// Declares a benchmark. `set_up` runs once, untimed, and only if the benchmark is selected; it
/// may throw, for instance when results disagree, which fails the run.
void add(const std::string& name, std::function<Work()> set_up);

/// Declares a benchmark that times itself, for a figure other than the mean. `measure` runs once,
/// only if selected, and returns seconds.
void add_measurement(const std::string& name, std::function<double()> measure);

/// Gives a second result of a measurement its own name, for use in a `Ratio`.
void record(const std::string& name, double seconds);

/// Stops the compiler from discarding the computation of what `result` points to.
void keep(const void* result);

enum class Bound {
    at_least,  ///< A speed-up: the peer's time over ours.
    at_most,   ///< A cost: our time over the peer's.
};

/// A row of the table. It is left out unless `ours` and one of `peers` ran.
struct Ratio {
    std::string work = {};
    std::string ours = {};
    /// The fastest counts. The table names it by what follows the last slash.
    std::vector<std::string> peers = {};
    /// How many calls of the peer do the work of one call of ours.
    double scale = 1;
    double target = 1;
    Bound bound = Bound::at_least;
    /// Whether `--summary`, the table of docs/speed.md, has this row.
    bool in_summary = false;
};

void add_ratio(Ratio ratio);

/// A line under the table, such as a peer's version. A later note on a subject replaces an earlier.
void note(const std::string& subject, const std::string& text);

/// A file's declarations, which are made once the program has started.
struct Area {
    explicit Area(std::function<void()> declare) noexcept;
};

/// Runs what Google Benchmark's `flags` select, or with `--summary` what that table needs. False if
/// a flag is unknown, nothing is selected or a set-up failed.
bool run(const std::vector<std::string>& flags);

/// The least CPU time of a call, over the repetitions; zero if the benchmark did not run.
double best_seconds(const std::string& name);

/// The ratios, the machine and the notes, in Markdown.
std::string report();

}  // namespace blanch::bench
