// `blanch pitch`.

#include <array>
#include <cstdint>

#include "blanch/runtime/make_pitch_tracker.hpp"
#include "commands/filter_file.hpp"
#include "methods/method.hpp"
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
          sketch_(Framing::for_rate(input.sample_rate_hz()), 2.5 * max_hz) {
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

void track_file(FileJob& job, const PitchOptions& options,
                const std::optional<Estimator>& estimator) {
    AudioReader& input = job.input;
    const PitchConfig config{.sample_rate_hz = static_cast<double>(input.sample_rate_hz()),
                             .preset = options.method.preset,
                             .min_hz = options.min_hz,
                             .max_hz = options.max_hz};
    std::vector trackers(input.channels(), make_pitch_tracker(estimator, config));

    FrameTable table(job.output, {"f0_hz", "voicing"}, input.channels());
    std::optional<TrackPlot> plot;
    if (!job.plot.empty()) plot.emplace(job.plot, input, options.max_hz);
    const auto keeper = [&](std::size_t channel) {
        return [&, channel](const PitchFrame& frame) {
            table.add(channel, frame.time_s,
                      std::array{static_cast<float>(frame.f0_hz), rounded(frame.voicing, 4)});
            if (channel == 0 && plot) plot->add(frame);
        };
    };

    while (job.read()) {
        if (plot) plot->add_input(input.channel(0));
        parallel_for(trackers.size(),
                     [&](std::size_t c) { trackers[c].process(input.channel(c), keeper(c)); });
        table.write();
    }
    parallel_for(trackers.size(), [&](std::size_t c) { trackers[c].flush(keeper(c)); });

    if (plot) plot->draw();
    table.commit();
    if (plot) plot->commit();
    input.warn_of_damage(invalid_samples_of(trackers));
}

}  // namespace

void run_pitch(const PitchOptions& options) {
    const Problem bad_range =
        pitch_range_problem(options.min_hz, options.max_hz, "--min-hz", "--max-hz");
    if (bad_range) throw UsageError(*bad_range);
    const FileJobs jobs(options.files, SideFiles::of(options.method));
    const MethodChoice method = MethodChoice::from(options.method);
    std::optional<Estimator> estimator;
    if (method.source != NoiseSource::none) estimator = method.estimator(pitch_rate_hz);
    jobs.run("Tracking", [&](FileJob& job) { track_file(job, options, estimator); });
}

}  // namespace blanch::cli
