// Trains the pitch tracker's scorer on clean speech and on noise, and rewrites its header.
//
//     pitch_trainer include/blanch/models/generated STEPS SPEECH... -- NOISE...

#include <algorithm>
#include <exception>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "../generated_header.hpp"
#include "speech_labels.hpp"
#include "support/recordings.hpp"
#include "trainer.hpp"

namespace blanch::detail::pitch_training {
namespace {

/// The opening of each recording of a second or more: many sources teach more than long ones.
std::vector<Samples> openings_of(const std::vector<std::string>& paths) {
    std::vector<Samples> sounds;
    for (const std::string& path : cli::list_recordings(paths)) {
        Samples sound = cli::load_recording(path, static_cast<int>(synthetic::rate_hz), 45);
        if (sound.size() >= synthetic::samples_in(1)) sounds.push_back(std::move(sound));
    }
    if (sounds.empty()) fail("the speech and the noise each need a recording of a second or more");
    return sounds;
}

std::vector<LabelledSound> labelled(std::vector<Samples> speech) {
    auto whitener = pitch_whitener(ParNmfEstimator<float>({pitch_rate_hz}));
    std::vector<LabelledSound> sounds;
    for (Samples& samples : speech) {
        const Samples plain = played(samples, 0, 1, samples.size() / labelled_hop * pitch_hop);
        sounds.push_back({std::move(samples), speech_labels(run_aligned(whitener, plain), plain)});
    }
    return sounds;
}

void train(const std::vector<std::string>& arguments) {
    const auto divider = std::ranges::find(arguments, "--");
    if (divider - arguments.begin() < 3 || arguments.end() - divider < 2) {
        fail("usage: pitch_trainer FOLDER STEPS SPEECH... -- NOISE...");
    }
    const std::filesystem::path folder = arguments[0];
    const int steps = std::stoi(arguments[1]);
    Checks()
        .that(std::filesystem::is_directory(folder), arguments[0] + " is no folder")
        .range("STEPS", steps, 1, 1e7)
        .enforce();

    Random random(1);
    Trainer trainer(SceneMaker(labelled(openings_of({arguments.begin() + 2, divider})),
                               openings_of({divider + 1, arguments.end()}), random),
                    random);
    constexpr int steps_in_note = 1000;
    double loss = 0;
    for (int step = 0; step < steps; ++step) {
        loss += trainer.step(learning_rate(step, steps)) / steps_in_note;
        if ((step + 1) % steps_in_note != 0) continue;
        std::cerr << "step " << step + 1 << ": loss " << std::exchange(loss, 0) << '\n';
    }
    write_header(folder / "pitch_scorer.hpp", weights_definition("pitch_scorer", trainer.weights()),
                 "regenerate_pitch_scorer");
}

}  // namespace
}  // namespace blanch::detail::pitch_training

int main(int argc, char** argv) try {
    blanch::detail::pitch_training::train({argv + 1, argv + argc});
} catch (const std::exception& error) {
    std::cerr << "pitch_trainer: " << error.what() << '\n';
    return 1;
}
