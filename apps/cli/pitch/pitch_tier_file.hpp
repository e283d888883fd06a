#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <vector>

#include "blanch/pitch/pitch_config.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {

/// The voiced frames in the text form of Praat's PitchTier; for several channels, a collection with
/// a tier for each. The format starts with the number of points, so they wait in memory.
class PitchTierFile {
public:
    static bool is_named_so(const std::string& path) { return extension_of(path) == ".pitchtier"; }

    PitchTierFile(const std::string& path, std::size_t channels) : file_(path), tiers_(channels) {
        require_no_recording(path, "a pitch tier");
    }

    /// Different channels may be filled from different threads.
    void add(std::size_t channel, const PitchFrame& frame) {
        if (frame.f0_hz > 0) tiers_[channel].push_back(frame);
    }

    void commit(double duration_s) {
        const bool is_collection = tiers_.size() > 1;
        file_.write(fmt::format("File type = \"ooTextFile\"\nObject class = \"{}\"\n\n",
                                is_collection ? "Collection" : "PitchTier"));
        if (is_collection) file_.write(fmt::format("size = {}\nitem []:\n", tiers_.size()));
        for (std::size_t c = 0; c < tiers_.size(); ++c) {
            if (is_collection) {
                file_.write(fmt::format(
                    "item [{}]:\nclass = \"PitchTier\"\nname = \"channel_{}\"\n", c + 1, c));
            }
            write(tiers_[c], duration_s);
        }
        file_.commit();
    }

private:
    void write(const std::vector<PitchFrame>& points, double duration_s) {
        constexpr std::size_t piece_bytes = 1 << 16;
        std::string text =
            fmt::format("xmin = 0\nxmax = {}\npoints: size = {}\n", duration_s, points.size());
        for (std::size_t i = 0; i < points.size(); ++i) {
            text += fmt::format("points [{}]:\n    number = {}\n    value = {}\n", i + 1,
                                points[i].time_s, static_cast<float>(points[i].f0_hz));
            if (text.size() < piece_bytes) continue;
            file_.write(text);
            text.clear();
        }
        file_.write(text);
    }

    OutputFile file_;
    std::vector<std::vector<PitchFrame>> tiers_;
};

}  // namespace blanch::cli
