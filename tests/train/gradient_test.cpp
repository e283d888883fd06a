#include <gtest/gtest.h>

#include <numeric>

#include "blanch/train/detail/combiner_loss.hpp"
#include "blanch/train/detail/network_gradient.hpp"
#include "blanch/train/detail/network_optimiser.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::detail::subbands {

std::vector<float> random_values(int size, Random& random, double low, double high) {
    std::vector<float> values(to_size(size));
    for (float& value : values) value = static_cast<float>(random.uniform(low, high));
    return values;
}

/// Along the gradient's own direction within `places`, the loss must rise by its norm there.
template <class LossOf>
void expect_slope(const LossOf& loss, const std::vector<float>& point,
                  const std::vector<float>& gradient, const std::vector<std::size_t>& places,
                  float distance) {
    double norm = 0;
    for (const std::size_t at : places) norm = std::hypot(norm, gradient[at]);
    const auto moved = [&](float by) {
        std::vector<float> trial = point;
        for (const std::size_t at : places)
            trial[at] += by * gradient[at] / static_cast<float>(norm);
        return loss(trial);
    };
    const double slope = (moved(distance) - moved(-distance)) / (2 * distance);
    EXPECT_NEAR(slope / norm, 1, 0.02) << "from value " << places.front();
}

TEST(Backpropagation, AgreesWithFiniteDifferencesOverSeveralFrames) {
    constexpr int frames = 4;
    const network::Shape net = shape({.width = 16, .memory = 8, .blocks = 2});
    Random random(1);
    const std::vector<float> weights = network::initial_weights(net, random);
    // The loss is the product of the outputs with random slopes.
    std::vector<std::vector<float>> inputs;
    std::vector<std::vector<float>> slopes;
    for (int frame = 0; frame < frames; ++frame) {
        inputs.push_back(random_values(feature::rows * band_count, random, -1, 1));
        slopes.push_back(random_values(output::rows * band_count, random, -1, 1));
    }
    network::Backpropagation backpropagation(net, frames);
    const auto loss = [&](const std::vector<float>& trial) {
        network::Table table(net);
        double total = 0;
        for (std::size_t frame = 0; frame < frames; ++frame) {
            std::ranges::copy(inputs[frame], table.row(net.features));
            network::forward(net, trial.data(), table);
            backpropagation.record(static_cast<int>(frame), table);
            total = std::inner_product(slopes[frame].begin(), slopes[frame].end(),
                                       table.row(net.outputs), total);
        }
        return total;
    };

    test::on_every_instruction_set([&] {
        loss(weights);
        std::vector<float> gradient(weights.size());
        backpropagation.run(
            network::transposed(net, weights),
            [&](int frame, float* rows) { std::ranges::copy(slopes[to_size(frame)], rows); },
            gradient);
        for (const network::Step& step : net.steps) {
            int first = step.first_weight;
            for (const int size : {net.matrix_size(step), net.bias_count(step)}) {
                std::vector<std::size_t> places(to_size(size));
                std::iota(places.begin(), places.end(), to_size(first));
                if (size > 0) expect_slope(loss, weights, gradient, places, 2e-3F);
                first += size;
            }
        }
    });
}

TEST(Resynthesis, KeepsTheFramesOfASignalAndHalvesTheEnergyOfUnrelatedOnes) {
    const Framing framing = Framing::for_rate(16000);
    Random random(3);
    std::vector<SplitDft> frames;
    Stft<float>(framing).process(
        random_values(8192, random, -1, 1), [&](const FrameAnalyzer<float>& frame) {
            SplitDft& dft = frames.emplace_back();
            std::ranges::transform(frame.dft(), dft.real.begin(), [](auto x) { return x.real(); });
            std::ranges::transform(frame.dft(), dft.imaginary.begin(),
                                   [](auto x) { return x.imag(); });
        });
    Resynthesis resynthesis(framing);
    const SplitDft before = frames[5];
    resynthesis.apply(frames);
    for (std::size_t bin = 0; bin <= 256; ++bin) {
        EXPECT_NEAR(frames[5].real[bin], before.real[bin], 1e-3);
        EXPECT_NEAR(frames[5].imaginary[bin], before.imaginary[bin], 1e-3);
    }

    const auto energy = [&] {
        double total = 0;
        for (const SplitDft& dft : frames) {
            for (const Bins* part : {&dft.real, &dft.imaginary})
                total = std::inner_product(part->begin(), part->end(), part->begin(), total);
        }
        return total;
    };
    for (SplitDft& dft : frames) {
        for (Bins* part : {&dft.real, &dft.imaginary})
            std::ranges::copy(random_values(257, random, -1, 1), part->begin());
    }
    const double unrelated = energy();
    resynthesis.apply(frames);
    EXPECT_NEAR(energy() / unrelated, 0.5, 0.03);
}

TEST(TrainingLoss, AgreesWithFiniteDifferencesForEachOutputOverSeveralFrames) {
    constexpr int frames = 5;
    constexpr int bins = 301;
    constexpr int frame_size = output::rows * band_count;
    Random random(2);
    std::vector<RecordedFrame> run(frames);
    for (RecordedFrame& frame : run) {
        for (std::size_t bin = 0; bin < Bins().size(); ++bin) {
            const std::complex<float> noise(std::complex(random.gaussian(), random.gaussian()));
            const std::complex<float> signal(std::polar(std::exp(random.uniform(-3, 2)), 1.0));
            frame.truth.noise[bin] = std::norm(noise);
            frame.truth.noise_psd[bin] = static_cast<float>(random.uniform(0.1, 4));
            frame.truth.signal[bin] = std::norm(signal);
            frame.truth.mixture[bin] = std::norm(signal + noise);
            frame.truth.signal_dft.real[bin] = signal.real();
            frame.truth.signal_dft.imaginary[bin] = signal.imag();
            frame.truth.mixture_dft.real[bin] = (signal + noise).real();
            frame.truth.mixture_dft.imaginary[bin] = (signal + noise).imag();
        }
        frame.truth.activity = static_cast<float>(random.uniform());
    }
    const std::vector<float> outputs = random_values(frames * frame_size, random, -2, 2);
    std::vector<float> gradient(outputs.size());
    GainLoss gains(Framing{18'750, 600, 300});
    std::vector<SplitDft> spectra(frames);
    const auto loss = [&](const std::vector<float>& trial) {
        Values floor;
        floor.fill(0.5F);
        Bins noise;
        noise.fill(1);
        const float* rows = trial.data();
        for (RecordedFrame& frame : run) {
            frame.activity =
                spread(std::exchange(rows, rows + frame_size), floor, bins, frame.factors);
            frame.old_noise = noise;
            for (std::size_t bin = 0; bin < bins; ++bin) {
                const BinRule<Pack<float, 1>> rule(frame.factors, static_cast<int>(bin),
                                                   frame.truth.mixture[bin], noise[bin]);
                noise[bin] = rule.steady.value;
            }
        }
        gains.score({1, 0.1F, 0.01F}, run, spectra);
        Loss scorer({0.2F, 0.5F, 0.2F, 0.1F, 0.3F, 0.3F, 2, 2}, run, bins, gains);
        for (int frame = frames - 1; frame >= 0; --frame) {
            scorer.step(frame, &gradient[to_size(Index{frame} * frame_size)]);
        }
        return scorer.terms().total;
    };

    test::on_every_instruction_set([&] {
        loss(outputs);
        const std::vector<float> exact(gradient.begin(), gradient.end());
        constexpr std::array firsts{output::gain,      output::presence, output::distrust,
                                    output::own_prior, output::revision, output::floor_prior,
                                    output::activity,  output::rows};
        for (std::size_t kind = 0; kind + 1 < firsts.size(); ++kind) {
            std::vector<std::size_t> places;
            for (int at = 0; at < frames * frame_size; ++at) {
                const int row = at % frame_size / band_count;
                if (row >= firsts[kind] && row < firsts[kind + 1]) places.push_back(to_size(at));
            }
            expect_slope(loss, outputs, exact, places, 0.2F);
        }
    });
}

}  // namespace blanch::detail::subbands
