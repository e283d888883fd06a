#include "support/microphone_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/messages.hpp"
#include "support/text_table.hpp"

namespace blanch::cli {

std::vector<Microphone> parse_microphones(std::string_view text, const std::string& name) {
    TextTable table(text, name, {"x_m", "y_m", "z_m"});
    std::vector<Microphone> microphones;
    while (table.next_row()) {
        microphones.push_back({table.number(0), table.number(1), table.number(2)});
    }
    // The numbers of a small array in these units could pass for a large one in metres.
    constexpr std::array<std::string_view, 5> other_units{"xcm", "xmm", "xin", "xinch", "xft"};
    for (const std::string_view cell : table.title()) {
        if (std::ranges::find(other_units, bare_word(cell)) == other_units.end()) continue;
        fail_on(name, fmt::format("the header has {}, but positions must be in metres", cell));
    }
    if (microphones.empty()) fail_on(name, "no rows of x_m, y_m and z_m");
    return microphones;
}

}  // namespace blanch::cli
