#include "reliability/processors.hpp"

#include <algorithm>
#include <cfenv>
#include <utility>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/detector.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/noise/imcra.hpp"
#include "blanch/noise/minimum_statistics.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "blanch/whitened_enhancer.hpp"

namespace blanch::test {
namespace {

template <class From, class To>
void convert(const From* from, std::size_t count, To* to) {
    std::fenv_t before;
    std::fegetenv(&before);
    std::transform(from, from + count, to, [](From value) { return static_cast<To>(value); });
    std::fesetenv(&before);
}

template <Sample T>
void append(std::span<const T> values, Values& out) {
    out.resize(out.size() + values.size());
    convert(values.data(), values.size(), std::span(out).last(values.size()).data());
}

template <class P>
constexpr bool tracks_pitch = requires(const P& processor) {
    processor.whitener();
};

template <class P>
class Adapter final : public Processor {
public:
    explicit Adapter(P processor)
        : processor_(std::move(processor)),
          in_(1 + max_block),
          out_(1 + std::max(max_block, processor_.latency())) {}

    void process(std::span<const double> block, Values& out, bool in_place) override {
        const std::span<T> in = unaligned(in_, block.size());
        convert(block.data(), block.size(), in.data());
        if constexpr (AudioProcessor<P>) {
            const std::span<T> result = in_place ? in : unaligned(out_, in.size());
            static_assert(noexcept(processor_.process(in, result)));
            processor_.process(in, result);
            append<T>(result, out);
        } else {
            static_assert(noexcept(processor_.process(in, Keep{out})));
            processor_.process(in, Keep{out});
        }
    }

    void flush(Values& out) override {
        if constexpr (AudioProcessor<P>) {
            const std::span<T> tail = unaligned(out_, latency());
            processor_.flush(tail);
            append<T>(tail, out);
        } else {
            processor_.flush(Keep{out});
        }
    }

    void reset() override { processor_.reset(); }

    [[nodiscard]] std::unique_ptr<Processor> copied() const override {
        return std::make_unique<Adapter>(processor_);
    }
    [[nodiscard]] std::unique_ptr<Processor> moved() override {
        return std::make_unique<Adapter>(std::move(processor_));
    }
    void assign(const Processor& other) override { *this = dynamic_cast<const Adapter&>(other); }

    [[nodiscard]] std::size_t latency() const override { return processor_.latency(); }
    [[nodiscard]] std::uint64_t invalid_samples() const override {
        return processor_.invalid_samples();
    }
    [[nodiscard]] Spectrum<double> noise_psd() const override {
        return estimating().noise_psd().template cast<double>();
    }
    [[nodiscard]] const ArModel* filter() const override {
        if constexpr (requires { estimating().filter(); }) return &estimating().filter();
        return nullptr;
    }

private:
    using T = typename P::Scalar;

    struct Keep {
        Values& out;

        void operator()(const NoiseFrame<T>& frame) const noexcept {
            append<T>(detail::as_span(frame.psd), out);
        }
        void operator()(const PitchFrame& frame) const noexcept {
            out.insert(out.end(), {frame.f0_hz, frame.voicing});
        }
        void operator()(const DetectionFrame& frame) const noexcept {
            out.insert(out.end(), {frame.presence, frame.snr_db - detail::bounded_snr_db(0, 0)});
        }
    };

    // A host's buffers have no particular alignment.
    static std::span<T> unaligned(std::vector<T>& buffer, std::size_t count) {
        return std::span(buffer).subspan(1, count);
    }

    [[nodiscard]] const auto& estimating() const {
        if constexpr (tracks_pitch<P>) {
            return processor_.whitener();
        } else {
            return processor_;
        }
    }

    P processor_;
    std::vector<T> in_;
    std::vector<T> out_;
};

template <class Make>
Subject subject(const std::string& name, Make make) {
    using P = decltype(make(Stream{}));
    constexpr bool detects = requires(const P& processor) { processor.snr_db(); };
    const Result frames = tracks_pitch<P> ? Result::pitch
                          : detects       ? Result::detection
                                          : Result::psd;
    return {name, AudioProcessor<P> ? Result::audio : frames,
            std::same_as<typename P::Scalar, float>,
            [=](const Stream& stream) -> std::unique_ptr<Processor> {
                return std::make_unique<Adapter<P>>(make(stream));
            }};
}

template <Sample T>
void add_pipelines(std::vector<Subject>& all, Preset preset) {
    const auto add = [&](const std::string& name, auto make) {
        all.push_back(subject(preset == Preset::paper ? "paper_" + name : name, make));
    };
    const auto adaptive = [=](const Stream& stream) {
        return AdaptiveNmfNoiseEstimator<T>({stream.rate_hz, preset, stream.model});
    };
    for (const bool zero_latency : {false, true}) {
        add(zero_latency ? "zero_latency_whitener" : "whitener", [=](const Stream& stream) {
            return ParNmfPrewhitener<T>({.sample_rate_hz = stream.rate_hz,
                                         .preset = preset,
                                         .model = stream.model,
                                         .zero_latency = zero_latency});
        });
    }
    add("estimator", adaptive);
    add("detector", [=](const Stream& stream) { return Detector(adaptive(stream)); });
    add("enhancer", [=](const Stream& stream) {
        const GainRule gain = preset == Preset::paper ? GainRule::om_lsa : GainRule::standard;
        return Enhancer(adaptive(stream), {.gain = gain});
    });
    add("whitened_enhancer", [=](const Stream& stream) {
        return WhitenedEnhancer(ParNmfEstimator<T>({stream.rate_hz, preset, stream.model}));
    });
    add("pitch", [=](const Stream& stream) {
        return ParNmfPitchTracker<T>({stream.rate_hz, preset}, stream.model);
    });
}

template <NoiseEstimator Tracker>
Subject whitener_on(const std::string& name) {
    return subject(name + "_whitener", [](const Stream& stream) {
        return Whitener(Tracker(Framing::for_rate(stream.rate_hz)));
    });
}

template <Sample T>
void add_subjects(std::vector<Subject>& all) {
    add_pipelines<T>(all, Preset::standard);
    add_pipelines<T>(all, Preset::paper);
    if constexpr (std::same_as<T, float>) {  // The network computes in float for either type.
        all.push_back(subject("fast_speech_whitener", [](const Stream& stream) {
            return ParNmfPrewhitener<T>({.sample_rate_hz = stream.rate_hz,
                                         .preset = Preset::fast,
                                         .model = stream.model,
                                         .signal = Signal::speech});
        }));
    }
    all.push_back(whitener_on<MmseTracker<T>>("mmse"));
    all.push_back(whitener_on<MinimumStatistics<T>>("minstat"));
    all.push_back(whitener_on<Imcra<T>>("imcra"));
}

}  // namespace

void Processor::feed(std::span<const double> signal, Values& out) {
    for (std::size_t done = 0; done < signal.size(); done += max_block) {
        process(signal.subspan(done, std::min(max_block, signal.size() - done)), out, false);
    }
}

Values Processor::run(std::span<const double> signal) {
    Values out;
    feed(signal, out);
    flush(out);
    return out;
}

const std::vector<Subject>& subjects() {
    static const std::vector<Subject> all = [] {
        std::vector<Subject> list;
        add_subjects<float>(list);
        add_subjects<double>(list);
        return list;
    }();
    return all;
}

std::shared_ptr<const Model> own_model() { return std::make_shared<const Model>(*builtin_model()); }

}  // namespace blanch::test
