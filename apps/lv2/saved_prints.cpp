#include "saved_prints.hpp"

#include <sstream>

#include "blanch/io/model_file.hpp"

namespace blanch::lv2 {
namespace {

/// Hosts' sessions outlive a release, so another layout needs another number.
constexpr int state_version = 1;

}  // namespace

std::string text_of(const NoisePrints& prints) {
    if (prints.empty()) return {};
    detail::Json state = {{"version", state_version}};
    for (const NoisePrint& print : prints) {
        state["noise_prints"].push_back(detail::json_noise_print(print));
    }
    return state.dump();
}

NoisePrints prints_in(const std::string& text) {
    if (text.empty()) return {};
    std::istringstream stream(text);
    const detail::Json state = detail::read_bounded_json(stream);
    const detail::JsonField root(state);
    root["version"].require(root["version"].number() == state_version, "is unknown");
    NoisePrints prints;
    for (const detail::JsonField& print : root["noise_prints"].elements(most_channels)) {
        prints.push_back(detail::validated(detail::read_noise_print(print)));
    }
    return prints;
}

}  // namespace blanch::lv2
