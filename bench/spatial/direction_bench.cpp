// The direction finder with its default estimator, against real time. `tools/compare_direction`
// times it against pyroomacoustics.

#include <fmt/core.h>

#include "blanch/noise/par_nmf_estimator.hpp"
#include "blanch/spatial/direction_finder.hpp"
#include "support/array_scene.hpp"
#include "support/audio.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

constexpr double scene_s = 4;

void add_direction_row(int microphones, int rate_hz, double target) {
    const std::string work = fmt::format("{} microphones at {} kHz", microphones, rate_hz / 1000);
    add("direction/" + work, [=] {
        record("direction/real time", scene_s);
        test::ArrayScene<float> scene({test::ring(microphones)}, scene_s, 0.001, rate_hz);
        scene.add(noisy_speech(rate_hz, scene_s), 71).add_fan(200, 0.02);
        DirectionFinder finder(
            ParNmfEstimator<float>({.sample_rate_hz = scene.rate_hz, .signal = Signal::anything}),
            scene.array);
        return [scene, finder]() mutable {
            finder.process(scene.spans(), [](const DirectionFrame& frame) { keep(&frame); });
        };
    });
    add_ratio({.work = "Direction finder, " + work,
               .ours = "direction/" + work,
               .peers = {"direction/real time"},
               .target = target});
}

const Area direction_area([] {
    add_direction_row(4, 16000, 100);
    add_direction_row(8, 16000, 1);
    add_direction_row(16, 16000, 1);
    add_direction_row(4, 48000, 1);
});

}  // namespace
}  // namespace blanch::bench
