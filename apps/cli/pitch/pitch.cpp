// `blanch pitch`.

#include <array>
#include <cstdint>

#include "blanch/runtime/make_pitch_tracker.hpp"
#include "commands/filter_file.hpp"
#include "commands/noise_lesson.hpp"
#include "methods/method.hpp"
#include "pitch/pitch_tier_file.hpp"
#include "plot/signal_sketch.hpp"
#include "plot/spectrogram_figure.hpp"
#include "support/frame_table.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

/// `--plot`: the first channel's track over the low end of its spectrogram.
class TrackPlot {
public:
    TrackPlot(const std::string& path, const AudioReader& input, double max_hz)
        : file_(path),
          title_(input.channels() > 1 ? "Pitch, first channel" : "Pitch"),
          sketch_(Framing::for_rate(input.sample_rate_hz()), std::max(1000.0, 1.25 * max_hz)) {
        require_png(file_);
    }

    void add_input(std::span<const float> samples) { sketch_.add(samples); }

    /// A long track is thinned, which keeps the memory constant.
    void add(const PitchFrame& frame) {
        if (frame.f0_hz == 0 || voiced_frames_++ % stride_ != 0) return;
        track_.push_back({frame.time_s, frame.f0_hz});
        if (track_.size() < most_dots) return;
        for (std::size_t i = 0; i < most_dots / 2; ++i) track_[i] = track_[2 * i];
        track_.resize(most_dots / 2);
        stride_ *= 2;
    }

    void draw() { draw_spectrograms({{title_, sketch_.finish(), track_}}, file_); }
    void commit() { file_.commit(); }

private:
    static constexpr std::size_t most_dots = 8192;

    OutputFile file_;
    std::string title_;
    SignalSketch sketch_;
    std::vector<Point> track_;
    std::uint64_t voiced_frames_ = 0;
    std::uint64_t stride_ = 1;
};

using Tracker = AnyPitchTracker<float>;

PitchConfig config_of(const PitchOptions& options, double sample_rate_hz = 0) {
    PitchConfig config{.sample_rate_hz = sample_rate_hz, .preset = options.method.preset};
    config.min_hz = options.min_hz.value_or(config.min_hz);
    config.max_hz = options.max_hz.value_or(config.max_hz);
    return config;
}

/// Fails if the sample has turned out not to be the input's noise.
void conclude_tracking(NoiseLesson& lesson, const std::vector<Tracker>& trackers) {
    std::vector<Problem> mismatches;
    const Estimator* estimator = nullptr;
    for (const Tracker& tracker : trackers) {
        const auto* whitener = tracker.whitener().target<Whitener<Estimator>>();
        if (whitener == nullptr) return;
        estimator = &whitener->estimator();
        mismatches.push_back(tracker.has_cancelled_hum() ? Problem()
                                                         : estimator->sample_mismatch());
    }
    if (estimator != nullptr) lesson.conclude(mismatches, *estimator);
}

void track_file(FileJob& job, const PitchOptions& options, const NoiseTeacher& teacher) {
    AudioReader& input = job.input;
    const PitchConfig config = config_of(options, input.sample_rate_hz());
    NoiseLesson lesson(options.sample, teacher, input);
    std::vector<Tracker> trackers;
    if (teacher.method().source == NoiseSource::none) {
        trackers.assign(input.channels(), make_pitch_tracker<float>(std::nullopt, config));
    } else {
        for (Estimator& estimator :
             lesson.estimators(Hearing::own_channel, static_cast<int>(pitch_rate_hz))) {
            trackers.push_back(make_pitch_tracker<float>(std::move(estimator), config));
        }
    }

    std::optional<PitchTierFile> tier;
    std::optional<FrameTable> table;
    if (PitchTierFile::is_named_so(job.output)) {
        tier.emplace(job.output, input.channels());
    } else {
        table.emplace(job.output, std::vector<std::string>{"f0_hz", "voicing"}, input.channels());
    }
    std::optional<TrackPlot> plot;
    if (!job.plot.empty()) plot.emplace(job.plot, input, config.max_hz);
    const auto keeper = [&](std::size_t channel) {
        return [&, channel](const PitchFrame& frame) {
            const std::array values{static_cast<float>(frame.f0_hz), rounded(frame.voicing, 4)};
            if (table) table->add(channel, frame.time_s, values);
            if (tier) tier->add(channel, frame);
            if (channel == 0 && plot) plot->add(frame);
        };
    };

    while (job.read()) {
        if (plot) plot->add_input(input.channel(0));
        parallel_for(trackers.size(),
                     [&](std::size_t c) { trackers[c].process(input.channel(c), keeper(c)); });
        if (table) table->write();
    }
    parallel_for(trackers.size(), [&](std::size_t c) { trackers[c].flush(keeper(c)); });

    conclude_tracking(lesson, trackers);
    if (plot) plot->draw();
    if (table) table->commit();
    if (tier) tier->commit(input.position_s());
    if (plot) plot->commit();
    input.warn_of_damage(invalid_samples_of(trackers));
}

}  // namespace

void run_pitch(const PitchOptions& options) {
    const PitchConfig range = config_of(options);
    const Problem bad_range =
        pitch_range_problem(range.min_hz, range.max_hz, "--min-hz", "--max-hz");
    if (bad_range) throw UsageError(*bad_range);
    const FileJobs jobs(options.files, SideFiles::of(options.method, options.sample));
    const MethodChoice method = MethodChoice::from(options.method);
    if (method.source == NoiseSource::none && options.sample.is_given()) {
        throw UsageError("--noise-sample and --pause do not apply to --method none");
    }
    const NoiseTeacher teacher(options.sample, method);
    jobs.run("Tracking", [&](FileJob& job) { track_file(job, options, teacher); });
}

}  // namespace blanch::cli
