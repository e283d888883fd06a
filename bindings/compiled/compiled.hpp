#pragma once

// The library's heavy calls, compiled once for both bindings.

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "blanch/detector.hpp"
#include "blanch/noise_stream.hpp"
#include "blanch/pitch/pitch_config.hpp"
#include "blanch/runtime/streams/analyzer.hpp"
#include "blanch/runtime/streams/filter.hpp"
#include "blanch/runtime/streams/stream_settings.hpp"
#include "blanch/spatial/direction_frame.hpp"

namespace blanch::compiled {

/// `make_filter`, for any job that it takes.
template <class Job>
std::unique_ptr<Filter> filter(const StreamSettings& stream, const Job& job);

/// `make_analyzer`, likewise.
template <class Frame, class Job>
std::unique_ptr<Analyzer> analyzer(const StreamSettings& stream, const Job& job,
                                   OnFrame<Frame> on_frame);

std::shared_ptr<const Model> model_at(const std::filesystem::path& path);
std::shared_ptr<const Model> model_from(std::string_view text);
std::string text_of(const Model& model);

}  // namespace blanch::compiled
