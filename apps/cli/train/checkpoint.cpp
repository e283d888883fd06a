#include "train/checkpoint.hpp"

#include <filesystem>
#include <fstream>
#include <utility>

#include "blanch/io/model_file.hpp"
#include "support/messages.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {
namespace {

constexpr const char* state_format = "blanch-training-state-1";

TrainingState read_state(const detail::JsonField& root) {
    const double step = root["step"].number();
    const std::vector<float> usual_norm = root["usual_norm"].numbers<float>();
    root["step"].require(step >= 0 && step <= 1e8, "is out of range");
    root["usual_norm"].require(usual_norm.size() == 1, "must hold one number");
    return {.step = static_cast<int>(step),
            .weights = root["weights"].numbers<float>(),
            .momentum = root["momentum"].numbers<float>(),
            .squares = root["squares"].numbers<float>(),
            .usual_norm = usual_norm.front()};
}

}  // namespace

Checkpoint::Checkpoint(const std::string& model_path, std::string options)
    : path_(model_path + ".state"), options_(std::move(options)) {}

void Checkpoint::require_none() const {
    if (std::filesystem::exists(path_)) {
        fail_on(path_, "holds an unfinished run; add --resume to go on with it, or delete it");
    }
}

TrainingState Checkpoint::load(Network network) const {
    std::ifstream file(path_, std::ios::binary);
    if (!file) fail_on_errno(path_, "cannot resume");
    try {
        const detail::Json document = detail::read_bounded_json(file);
        const detail::JsonField root(document);
        if (!root.has("format") || document["format"] != state_format) {
            fail("not a training state of this release");
        }
        if (const std::string saved = root["options"].text(); saved != options_) {
            fail("to resume this run, repeat its options: " + saved.substr(0, 200));
        }
        TrainingState state = read_state(root);
        detail::Checks().also(state.problem(network)).enforce();
        return state;
    } catch (const Error& error) {
        fail_on(path_, error.what());
    }
}

void Checkpoint::save(const TrainingState& state) const {
    const detail::Json document = {
        {"format", state_format},
        {"options", options_},
        {"step", state.step},
        {"usual_norm", detail::json_numbers<float>({&state.usual_norm, 1})},
        {"weights", detail::json_numbers<float>(state.weights)},
        {"momentum", detail::json_numbers<float>(state.momentum)},
        {"squares", detail::json_numbers<float>(state.squares)}};
    OutputFile file(path_);
    file.write(document.dump() + '\n');
    file.commit();
}

void Checkpoint::remove() const { std::filesystem::remove(path_); }

}  // namespace blanch::cli
