#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "blanch/segment_finder.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {

/// The stretches that hold the signal, as Audacity imports them: start, end and a word, with tabs.
class LabelFile {
public:
    LabelFile(const std::string& path, const Framing& framing, std::string word)
        : file_(path), finder_(framing), word_(std::move(word)) {
        require_no_recording(path, "a list of labels");
    }

    void add(double time_s, double presence) {
        if (const std::optional<Segment> ended = finder_.add(time_s, presence)) write(*ended);
    }

    /// The last frame is padded, so it reaches past `duration_s`.
    void commit(double duration_s) {
        if (const std::optional<Segment> last = finder_.flush()) {
            write({last->start_s, std::min(last->end_s, duration_s)});
        }
        file_.commit();
    }

private:
    void write(const Segment& segment) {
        file_.write(fmt::format("{:.6f}\t{:.6f}\t{}\n", segment.start_s, segment.end_s, word_));
    }

    OutputFile file_;
    SegmentFinder finder_;
    std::string word_;
};

}  // namespace blanch::cli
