// blanch_nmf_bench: times the NMF inner loop on one problem of the user's choice.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>

#include "support/suite.hpp"
#include "workload.hpp"

namespace blanch::bench {
namespace {

template <class Value>
void add_choice(CLI::App& app, const std::string& option, Value& target,
                const std::map<std::string, Value>& choices, const std::string& help) {
    app.add_option_function<std::string>(
           option, [&target, choices](const std::string& word) { target = choices.at(word); }, help)
        ->check(CLI::IsMember(choices));
}

void add_options(CLI::App& app, NmfWorkload& w) {
    app.option_defaults()->always_capture_default();
    app.add_option("--bins", w.bins, "Rows of the dictionary");
    app.add_option("--atoms", w.atoms, "Columns of the dictionary");
    app.add_option("--frames", w.frames, "1 times FrameNmf, more BatchNmf");
    app.add_option("--iterations", w.iterations, "Updates in each timed call")
        ->check(CLI::Range(1, 1000));
    add_choice(app, "--divergence", w.divergence,
               {{"is", Divergence::itakura_saito}, {"kl", Divergence::kullback_leibler}},
               "Itakura-Saito (the default) or Kullback-Leibler");
    add_choice(app, "--precision", w.in_double, {{"float", false}, {"double", true}},
               "The default is float");
    std::map<std::string, InstructionSet> sets;
    for (const auto set :
         {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
        if (set <= widest_instruction_set()) sets.emplace(name_of(set), set);
    }
    add_choice(app, "--isa", w.set, sets, "Instruction set; the default is the widest");
}

int measure(const NmfWorkload& w) {
    detail::validated(NmfShape{w.bins, w.atoms, w.frames});
    std::vector<std::string> runners = add_nmf_benchmarks(w);
    runners.insert(runners.begin(), "blanch");
    add_peak_benchmark(w);
    if (!run({})) return 1;
    fmt::print(
        "\n| Library | µs per iteration | Share of the multiply-add peak |\n|---|--:|--:|\n");
    for (const std::string& who : runners) {
        const double seconds = best_seconds(w.name(who));
        fmt::print("| {} | {:.4g} | {:.0f} % |\n", who, 1e6 * seconds / w.iterations,
                   100 * best_seconds(w.name("peak")) / seconds);
    }
    limit_instruction_set(w.set);
    fmt::print("\n{}", report());
    return 0;
}

}  // namespace
}  // namespace blanch::bench

int main(int argc, char** argv) try {
    CLI::App app("Times multiplicative updates of the activations, against other libraries");
    blanch::bench::NmfWorkload workload;
    blanch::bench::add_options(app, workload);
    CLI11_PARSE(app, argc, argv);
    return blanch::bench::measure(workload);
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "blanch_nmf_bench: %s\n", error.what()));
    return 1;
}
