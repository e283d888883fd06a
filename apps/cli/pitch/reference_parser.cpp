// The text of a reference track.

#include <fmt/core.h>

#include "pitch/reference_track.hpp"
#include "support/messages.hpp"
#include "support/text_table.hpp"

namespace blanch::cli {
namespace {

/// How far from the recording's ends a track may start and stop: analysis frames have a length.
constexpr double end_tolerance_s = 0.05;
constexpr double highest_reference_hz = 20'000;

ReferencePitch pitch_in_row(const TextTable& table) {
    const double time_s = table.number(0);
    const bool is_blank = table.cell(1).empty() || bare_word(table.cell(1)) == "nan";
    const double f0_hz = is_blank ? 0 : table.number(1);
    if (f0_hz != -1 && (f0_hz < 0 || f0_hz > highest_reference_hz)) {
        table.reject(fmt::format(
            "f0_hz is {:g}, but must be a pitch, 0 (unvoiced) or -1 (left out)", f0_hz));
    }
    return {time_s, f0_hz};
}

}  // namespace

ReferenceTrack parse_reference(std::string_view text, const std::string& name, double duration_s) {
    TextTable table(text, name, {"time_s", "f0_hz"});
    const auto reject_length = [&](std::string_view verb, double time_s) {
        table.reject(fmt::format(
            "wrong length: the track {} {:g} s, but the recording runs from 0 to {:.2f} s", verb,
            time_s, duration_s));
    };
    ReferenceTrack track;
    while (table.next_row()) {
        const ReferencePitch row = pitch_in_row(table);
        if (track.empty() && (row.time_s < 0 || row.time_s > end_tolerance_s)) {
            reject_length("starts at", row.time_s);
        }
        if (!track.empty() && row.time_s <= track.back().time_s) {
            table.reject(
                fmt::format("time_s is {:g}, but must be later than the row before", row.time_s));
        }
        if (row.time_s > duration_s + end_tolerance_s) reject_length("goes on to", row.time_s);
        track.push_back(row);
    }
    if (track.empty()) fail_on(name, "no rows of time_s and f0_hz");
    if (track.back().time_s < duration_s - end_tolerance_s)
        reject_length("ends at", track.back().time_s);
    return track;
}

}  // namespace blanch::cli
