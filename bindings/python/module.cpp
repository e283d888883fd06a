// `blanch._native`. The package around it has the public names, the defaults and the docstrings.

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string>

#include "blanch/segment_finder.hpp"
#include "nmf.hpp"
#include "streams.hpp"

namespace blanch::python {
namespace {

using namespace nb::literals;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Name = std::optional<std::string>;
using Number = std::optional<double>;
using Seconds = std::pair<double, double>;

struct ModelHandle {
    std::shared_ptr<const Model> model;
};

void raise_value_error(const std::exception_ptr& thrown, void* /*context*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        // A message may quote a file's name or contents.
        const nb::object text = nb::steal(PyUnicode_DecodeUTF8(
            error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())), "replace"));
        if (text.is_valid()) PyErr_SetObject(PyExc_ValueError, text.ptr());
    }
}

template <class Choice>
std::optional<Choice> chosen(std::string_view keyword, const Name& name,
                             std::optional<Choice> (*named)(std::string_view) noexcept,
                             std::string_view choices) {
    if (!name) return std::nullopt;
    if (const std::optional<Choice> choice = named(*name)) return choice;
    fail(detail::joined({keyword, " is '", *name, "', but must be one of ", choices}));
}

template <class Entries>
std::string names_in(const Entries& entries) {
    std::string names;
    for (const auto& entry : entries) names.append(names.empty() ? "" : ", ").append(entry.name);
    return names;
}

StreamSettings settings(double rate_hz, int channels, const Name& method, const std::string& preset,
                        const ModelHandle* model, const Name& signal, const SampleAudio* sample) {
    return {.sample_rate_hz = rate_hz,
            .channels = channels,
            .method = chosen("method", method, method_named, names_in(all_methods)),
            .preset = chosen("preset", preset, preset_named, names_in(preset_names)).value(),
            .model = model != nullptr ? model->model : nullptr,
            .signal = chosen("signal", signal, signal_named, "speech, anything"),
            .noise_sample = sample != nullptr ? *sample : SampleAudio{}};
}

AudioArray whole_signal(nb::handle source, const char* name) {
    AudioArray audio(source, name);
    audio.require_samples_first();
    return audio;
}

SampleAudio sample(nb::handle source, double rate_hz, const std::optional<Seconds>& pause) {
    const AudioArray audio = whole_signal(source, "the noise sample");
    const auto channels = static_cast<int>(audio.channels());
    return audio.visit([&](const auto& view) {
        return pause ? SampleAudio::of(view, channels, rate_hz, {pause->first, pause->second})
                     : SampleAudio::of(view, channels, rate_hz);
    });
}

nb::object frequencies(double rate_hz) {
    const Framing framing = Framing::for_rate(rate_hz);
    std::vector<double> all;
    for (Index bin = 0; bin < framing.bins(); ++bin) all.push_back(framing.frequency_hz(bin));
    return array_taking(all, Shape().then(all.size()));
}

/// The stretches with the signal in any channel, from a whole signal's (frames, channels).
nb::object segments(const nb::ndarray<const float, nb::ndim<2>, nb::c_contig>& presence,
                    double rate_hz, double duration_s) {
    const Framing framing = Framing::for_rate(rate_hz);
    SegmentFinder finder(framing);
    std::vector<double> bounds_s;
    const auto keep = [&](const std::optional<Segment>& found) {
        // The last frame is padded, so it reaches past the end.
        if (found)
            bounds_s.insert(bounds_s.end(), {found->start_s, std::min(found->end_s, duration_s)});
    };
    const std::size_t channels = presence.shape(1);
    for (std::size_t t = 0; t * channels < presence.size(); ++t) {
        const std::span frame(presence.data() + t * channels, channels);
        keep(finder.add(framing.time_s(detail::to_index(t)), std::ranges::max(frame)));
    }
    keep(finder.flush());
    return array_taking(bounds_s, Shape().then(bounds_s.size() / 2).then(2));
}

void add_settings(nb::module_& module) {
    nb::class_<ModelHandle>(module, "Model").def("text", [](const ModelHandle& self) {
        return compiled::text_of(*self.model);
    });
    module.def(
        "load_model",
        [](const std::filesystem::path& path) { return ModelHandle{compiled::model_at(path)}; },
        "path"_a, Unlocked());
    module.def(
        "parse_model",
        [](const std::string& text) { return ModelHandle{compiled::model_from(text)}; }, "text"_a,
        Unlocked());

    module.def(
        "as_audio", [](nb::handle source) { return whole_signal(source, "the audio").array(); },
        "audio"_a.none());
    const nb::class_<SampleAudio> sample_type(module, "Sample");
    module.def("sample", sample, "audio"_a.none(), "rate"_a, "pause"_a.none());
    const nb::class_<StreamSettings> settings_type(module, "Settings");
    module.def("settings", settings, "rate"_a, "channels"_a, "method"_a.none(), "preset"_a,
               "model"_a.none(), "signal"_a.none(), "noise_sample"_a.none());
}

void add_stream(nb::module_& module) {
    nb::class_<ArrayStream>(module, "Stream")
        .def("reset", [](ArrayStream& self) { self.turn()->reset(); })
        .def("latency", [](ArrayStream& self) { return self.turn()->latency(); })
        .def("invalid_samples", [](ArrayStream& self) { return self.turn()->invalid_samples(); })
        .def("problem", [](ArrayStream& self) { return self.turn()->problem(); })
        .def("warnings", [](ArrayStream& self) { return self.turn()->warnings(); })
        .def("adapted_model",
             [](ArrayStream& self) { return ModelHandle{self.turn()->adapted_model()}; });
}

void add_filters(nb::module_& module) {
    nb::class_<ArrayFilter, ArrayStream>(module, "Filter")
        .def("process", &ArrayFilter::process, "block"_a.none(), "last"_a)
        .def("flush", &ArrayFilter::flush)
        .def(
            "set_max_attenuation_db",
            [](ArrayFilter& self, double attenuation_db) {
                self.turn<Filter>()->set_max_attenuation_db(attenuation_db);
            },
            "attenuation_db"_a);
    module.def(
        "whitener",
        [](const StreamSettings& stream, std::optional<int> order, Number noise_dbfs, bool link,
           bool zero_latency) {
            return std::make_unique<ArrayFilter>(
                compiled::filter(stream, WhitenJob{order, noise_dbfs, link, zero_latency}));
        },
        "settings"_a, "order"_a.none(), "noise_dbfs"_a.none(), "link"_a, "zero_latency"_a,
        Unlocked());
    module.def(
        "enhancer",
        [](const StreamSettings& stream, Number max_attenuation_db, bool conventional,
           bool independent) {
            return std::make_unique<ArrayFilter>(compiled::filter(
                stream, EnhanceJob{max_attenuation_db, conventional, independent}));
        },
        "settings"_a, "max_attenuation_db"_a.none(), "conventional"_a, "independent"_a, Unlocked());
}

void add_analyzers(nb::module_& module) {
    nb::class_<ArrayAnalyzer, ArrayStream>(module, "Analyzer")
        .def("process", &ArrayAnalyzer::process, "block"_a.none(), "last"_a)
        .def("flush", &ArrayAnalyzer::flush)
        .def(
            "snr_db",
            [](ArrayAnalyzer& self, std::size_t channel) {
                return self.turn<Analyzer>()->snr_db(channel);
            },
            "channel"_a);
    module.def(
        "noise_estimator",
        [](const StreamSettings& stream) {
            return ArrayAnalyzer::make<NoiseFrame<float>>(stream, NoiseJob{});
        },
        "settings"_a, Unlocked());
    module.def(
        "detector",
        [](const StreamSettings& stream) {
            return ArrayAnalyzer::make<DetectionFrame>(stream, DetectJob{});
        },
        "settings"_a, Unlocked());
    module.def(
        "pitch_tracker",
        [](const StreamSettings& stream, Number min_hz, Number max_hz, bool whiten) {
            return ArrayAnalyzer::make<PitchFrame>(stream, PitchJob{min_hz, max_hz, whiten});
        },
        "settings"_a, "min_hz"_a.none(), "max_hz"_a.none(), "whiten"_a, Unlocked());
    module.def(
        "direction_finder",
        [](const StreamSettings& stream, const std::vector<std::array<double, 3>>& mics,
           double elevation_deg, double speed_of_sound_m_s, bool tracking) {
            DirectionJob job{{}, elevation_deg, speed_of_sound_m_s, tracking};
            for (const auto& [x_m, y_m, z_m] : mics) job.microphones.push_back({x_m, y_m, z_m});
            return ArrayAnalyzer::make<DirectionFrame>(stream, job);
        },
        "settings"_a, "mics"_a, "elevation_deg"_a, "speed_of_sound_m_s"_a, "tracking"_a,
        Unlocked());
    module.def("frequencies", frequencies, "rate"_a);
    module.def("segments", segments, "presence"_a, "rate"_a, "duration_s"_a);
}

template <Sample T>
void add_nmf(nb::module_& module) {
    module.def(
        "nmf",
        [](Divergence kind, const MatrixArray<T>& data, Index rank, const MatrixArray<T>& known,
           int max_iterations, double tolerance, double sparsity, std::uint64_t seed) {
            return nmf<T>(kind, data, rank, known,
                          {.seed = seed,
                           .solver = NmfSolver::accelerated,
                           .max_iterations = max_iterations,
                           .tolerance = tolerance,
                           .sparsity = sparsity});
        },
        "divergence"_a, "data"_a.noconvert(), "rank"_a, "known"_a.noconvert(), "max_iterations"_a,
        "tolerance"_a, "sparsity"_a, "seed"_a);
}

void add_all(nb::module_& module) {
    if (_import_array() < 0) throw nb::python_error();
    nb::register_exception_translator(raise_value_error);
    // Python need not destroy every object at exit, and a stream that is left is no fault.
    nb::set_leak_warnings(false);
    module.attr("version") = BLANCH_VERSION_TEXT;
    module.attr("speed_of_sound_in_air_m_s") = speed_of_sound_in_air_m_s;
    add_settings(module);
    add_stream(module);
    add_filters(module);
    add_analyzers(module);
    nb::enum_<Divergence>(module, "Divergence")
        .value("itakura_saito", Divergence::itakura_saito)
        .value("kullback_leibler", Divergence::kullback_leibler);
    add_nmf<float>(module);
    add_nmf<double>(module);
}

}  // namespace
}  // namespace blanch::python

NB_MODULE(_native, module) { blanch::python::add_all(module); }
