#include "support/suite.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <fstream>
#include <map>
#include <set>
#include <utility>

#include "blanch/core/instruction_set.hpp"

namespace blanch::bench {
namespace {

struct Suite {
    std::vector<std::function<void()>> areas;
    std::vector<Ratio> ratios;
    std::map<std::string, std::string> notes;
    std::map<std::string, double> seconds;
    std::set<std::string> measured;  // Those whose own figure counts
    bool failed = false;
    bool is_summary = false;
};

Suite& suite() {
    static Suite only;
    return only;
}

std::string duration_text(double seconds) {
    if (seconds < 1e-6) return fmt::format("{:.3g} ns", seconds * 1e9);
    if (seconds < 1e-3) return fmt::format("{:.3g} µs", seconds * 1e6);
    return seconds < 1 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} s", seconds);
}

/// Keeps the best repetition, since whatever else runs on the machine can only add time.
class BestTimeReporter : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context& /*context*/) override { return true; }

    void ReportRuns(const std::vector<Run>& runs) override {
        if (runs.empty() || runs.front().run_type != Run::RT_Iteration) return;
        const std::string& name = runs.front().run_name.function_name;
        for (const Run& run : runs) {
            if (run.cpu_accumulated_time <= 0 || suite().measured.contains(name)) continue;
            const double seconds = run.cpu_accumulated_time / static_cast<double>(run.iterations);
            double& best = suite().seconds.try_emplace(name, seconds).first->second;
            best = std::min(best, seconds);
        }
        fmt::print(stderr, "{:<64} {:>10}\n", name, duration_text(best_seconds(name)));
    }
};

std::string processor_name() {
    std::ifstream info("/proc/cpuinfo");
    std::map<std::string, std::string> fields;
    for (std::string line; std::getline(info, line) && !line.empty();) {
        const std::size_t colon = line.find(": ");
        if (colon == std::string::npos) continue;
        fields[line.substr(0, line.find('\t'))] = line.substr(colon + 2);
    }
    if (!fields.contains("model name")) return "unknown";
    return fmt::format("{} (family {}, model {})", fields["model name"], fields["cpu family"],
                       fields["model"]);
}

std::string table_row(const Ratio& ratio) {
    const std::string* fastest = nullptr;
    for (const std::string& peer : ratio.peers) {
        const double seconds = best_seconds(peer);
        if (seconds > 0 && (fastest == nullptr || seconds < best_seconds(*fastest)))
            fastest = &peer;
    }
    const double ours = best_seconds(ratio.ours);
    if (fastest == nullptr || ours == 0) return {};
    const double theirs = ratio.scale * best_seconds(*fastest);
    const bool is_speed = ratio.bound == Bound::at_least;
    const double value = is_speed ? theirs / ours : ours / theirs;
    const bool met = is_speed ? value >= ratio.target : value <= ratio.target;
    const std::string figures =
        fmt::format("| {} | {} | {} | {} | {:.2f}x the {} |", ratio.work, duration_text(ours),
                    fastest->substr(fastest->rfind('/') + 1), duration_text(theirs), value,
                    is_speed ? "speed" : "cost");
    if (suite().is_summary) return figures + "\n";
    return fmt::format("{} {} {:g} | {} |\n", figures, is_speed ? "≥" : "≤", ratio.target,
                       met ? "yes" : "**no**");
}

/// Drops the rows that the summary lacks, puts NMF last, and selects the benchmarks of the others.
void keep_summary() {
    std::erase_if(suite().ratios, [](const Ratio& ratio) { return !ratio.in_summary; });
    std::ranges::stable_sort(suite().ratios, {},
                             [](const Ratio& ratio) { return ratio.ours.starts_with("nmf/"); });
    std::string names;
    for (const Ratio& ratio : suite().ratios) {
        names += "|" + ratio.ours;
        for (const std::string& peer : ratio.peers) names += "|" + peer;
    }
    benchmark::SetBenchmarkFilter("^(none" + names + ")$");
}

}  // namespace

void add(const std::string& name, std::function<Work()> set_up) {
    auto measure = [name, prepare = std::move(set_up),
                    work = Work()](benchmark::State& state) mutable {
        try {
            if (prepare) work = std::exchange(prepare, nullptr)();
        } catch (const std::exception& error) {
            fmt::print(stderr, "{}: {}\n", name, error.what());
            suite().failed = true;
        }
        if (!work) return state.SkipWithError("the set-up failed");
        while (state.KeepRunning()) work();
    };
    benchmark::RegisterBenchmark(name.c_str(), std::move(measure));
}

void add_measurement(const std::string& name, std::function<double()> measure) {
    add(name, [name, measure = std::move(measure)] {
        suite().measured.insert(name);
        record(name, measure());
        return [] {};
    });
}

void record(const std::string& name, double seconds) { suite().seconds[name] = seconds; }

void keep(const void* result) { benchmark::DoNotOptimize(result); }

void add_ratio(Ratio ratio) { suite().ratios.push_back(std::move(ratio)); }

void note(const std::string& subject, const std::string& text) { suite().notes[subject] = text; }

Area::Area(std::function<void()> declare) noexcept { suite().areas.push_back(std::move(declare)); }

bool run(const std::vector<std::string>& flags) {
    // Many short repetitions in a shuffled order give every benchmark its share of quiet moments.
    std::vector<std::string> words{"blanch_bench", "--benchmark_min_time=0.01",
                                   "--benchmark_repetitions=15",
                                   "--benchmark_enable_random_interleaving=true"};
    words.insert(words.end(), flags.begin(), flags.end());
    suite().is_summary = std::erase(words, "--summary") > 0;
    std::vector<char*> arguments(words.size());
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    auto count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return false;
    for (const auto& declare : suite().areas) declare();
    if (suite().is_summary) keep_summary();
    BestTimeReporter reporter;
    return benchmark::RunSpecifiedBenchmarks(&reporter) > 0 && !suite().failed;
}

double best_seconds(const std::string& name) {
    const auto found = suite().seconds.find(name);
    return found == suite().seconds.end() ? 0 : found->second;
}

std::string report() {
    std::string text;
    for (const Ratio& ratio : suite().ratios) text += table_row(ratio);
    if (!text.empty()) {
        const bool has_targets = !suite().is_summary;
        text = fmt::format(
            "| Work | Ours | Against | Theirs | Ratio |{}\n|---|--:|---|--:|---|{}\n{}\n",
            has_targets ? " Target | Met |" : "", has_targets ? "---|---|" : "", text);
    }
    text += fmt::format("- Processor: {}\n- Instruction set: {}\n- Compiler: {}\n",
                        processor_name(), name_of(active_instruction_set()), BLANCH_COMPILER);
    for (const auto& [subject, line] : suite().notes)
        text += fmt::format("- {}: {}\n", subject, line);
    return text;
}

}  // namespace blanch::bench
