#include "compiled.hpp"

#include <sstream>
#include <utility>

#include "blanch/io/model_file.hpp"
#include "blanch/runtime/streams/make_analyzer.hpp"
#include "blanch/runtime/streams/make_filter.hpp"

namespace blanch::compiled {

template <class Job>
std::unique_ptr<Filter> filter(const StreamSettings& stream, const Job& job) {
    return make_filter(stream, job);
}

template std::unique_ptr<Filter> filter(const StreamSettings&, const WhitenJob&);
template std::unique_ptr<Filter> filter(const StreamSettings&, const EnhanceJob&);

template <class Frame, class Job>
std::unique_ptr<Analyzer> analyzer(const StreamSettings& stream, const Job& job,
                                   OnFrame<Frame> on_frame) {
    return make_analyzer(stream, job, std::move(on_frame));
}

template std::unique_ptr<Analyzer> analyzer(const StreamSettings&, const NoiseJob&,
                                            OnFrame<NoiseFrame<float>>);
template std::unique_ptr<Analyzer> analyzer(const StreamSettings&, const DetectJob&,
                                            OnFrame<DetectionFrame>);
template std::unique_ptr<Analyzer> analyzer(const StreamSettings&, const PitchJob&,
                                            OnFrame<PitchFrame>);
template std::unique_ptr<Analyzer> analyzer(const StreamSettings&, const DirectionJob&,
                                            OnFrame<DirectionFrame>);

std::shared_ptr<const Model> model_at(const std::filesystem::path& path) {
    return std::make_shared<const Model>(load_model(path));
}

std::shared_ptr<const Model> model_from(std::string_view text) {
    std::istringstream in{std::string(text)};
    return std::make_shared<const Model>(read_model(in));
}

std::string text_of(const Model& model) { return model_text(model); }

}  // namespace blanch::compiled
