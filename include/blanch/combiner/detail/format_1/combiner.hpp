#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "blanch/combiner/detail/any_combiner.hpp"
#include "blanch/combiner/detail/format_1/bin_rule.hpp"
#include "blanch/combiner/detail/format_1/features.hpp"

// Every number here is part of format 1, whose saved weights were trained on it.
namespace blanch::detail::format_1 {

/// The combiner of format 1 model files: noise estimates for the lowest 256 bins.
template <Lazy = float>
class Combiner final : public AnyCombiner {
public:
    explicit Combiner(Index bins)
        : features_(bands::within(bins)), stream_bins_(static_cast<int>(bins)) {}

    [[nodiscard]] std::unique_ptr<AnyCombiner> clone() const override {
        return std::make_unique<Combiner>(*this);
    }

    [[nodiscard]] int bins() const noexcept override {
        return (std::min)(stream_bins_, bands::covered_bins);
    }

    const BandFrame& observe(const float* periodogram) noexcept override {
        gather(periodogram, stream_bins_, bins_.power);
        if (frames_ == 0) bins_.shape.fill(1);
        pool_power();
        if (frames_ == 0) {
            bins_.noise = bins_.power;
            frame_.noise = frame_.last_noise = frame_.power;
            features_.start(frame_, table_.row(shape_.features));
        }
        frames_ = (std::min)(frames_ + 1, shape_memory_frames);
        return frame_;
    }

    Combined combine(const BandSplit& split, std::span<const float> weights,
                     const float* /*guide*/) noexcept override {
        features_.update(frame_, unevenness_, split, table_.row(shape_.features));
        network::forward(shape_, weights.data(), table_, {}, features_.mean_weights().data());
        estimate();
        if (const bands::Values* lowest = features_.lowest_levels()) raise_to(*lowest);
        return {in_order(bins_.noise, bins(), steady_in_order_),
                in_order(quick_, bins(), quick_in_order_)};
    }

    void reset() noexcept override {
        table_.clear();
        frames_ = 0;
    }

private:
    static constexpr int shape_memory_frames = 48;
    static constexpr float least_shape = 1e-6F;

    void estimate() noexcept {
        const float learning = 1 / static_cast<float>(frames_ + 2);
        bands::for_each_pack([this, learning]<class P>(int band) BLANCH_KERNEL {
            const Factors<P> factors = factors_of<P>(table_.row(shape_.outputs), band);
            const P old_noise = frame_.noise.load<P>(band);
            P steady = 0.0F;
            P quick = 0.0F;
            for_each_slot(band, [&](int slot) BLANCH_KERNEL {
                const BinRule<P> rule(factors, old_noise, bins_, slot);
                bins_.noise.store(slot, rule.steady);
                quick_.store(slot, rule.quick);
                steady = steady + rule.steady;
                quick = quick + rule.quick;
            });
            const auto width = static_cast<float>(bands::width(band));
            frame_.noise.store(band, steady * (1 / width));
            frame_.last_noise.store(band, quick * (1 / width));
            const P weight = learning * width / steady;
            for_each_slot(band, [&](int slot) BLANCH_KERNEL {
                const P kept = (1 - learning) * bins_.shape.load<P>(slot) + least_shape * learning;
                bins_.shape.store(slot, multiply_add(weight, bins_.noise.load<P>(slot), kept));
            });
        });
    }

    // Speech leaves gaps, so a level that has held for seconds is noise, whatever the network makes
    // of it. This keeps the estimate from locking on a noise unlike any in training.
    void raise_to(const bands::Values& lowest_levels) noexcept {
        bands::for_each_pack([&]<class P>(int band) BLANCH_KERNEL {
            const P noise = frame_.noise.load<P>(band);
            const P raised = larger(0.75F * exp2<4>(lowest_levels.load<P>(band)), noise);
            const P gain = smaller(raised / noise, 1e6F);
            frame_.noise.store(band, gain * noise);
            for_each_slot(band, [&](int slot) BLANCH_KERNEL {
                bins_.noise.store(slot, gain * bins_.noise.load<P>(slot));
            });
        });
    }

    // Unevenness is the log of the arithmetic over the geometric mean, once the noise's own shape
    // is divided out.
    void pool_power() noexcept {
        bands::for_each_pack([this]<class P>(int band) BLANCH_KERNEL {
            P power = 0.0F;
            P flattened = 0.0F;
            P logs = 0.0F;
            for_each_slot(band, [&](int slot) BLANCH_KERNEL {
                const P bin = BinRule<P>::bounded(bins_.power.load<P>(slot));
                const P flat = bin / bins_.shape.load<P>(slot);
                bins_.power.store(slot, bin);
                power = power + bin;
                flattened = flattened + flat;
                logs = logs + log2<3>(flat);
            });
            const float share = 1 / static_cast<float>(bands::width(band));
            frame_.power.store(band, share * power);
            unevenness_.store(band, log2<3>(share * flattened) - share * logs);
        });
    }

    BinState bins_{};
    Bins quick_{};
    Bins steady_in_order_{};
    Bins quick_in_order_{};
    BandFrame frame_{};
    bands::Values unevenness_{};
    Features<> features_;
    network::Shape shape_ = shape();
    network::Table table_{shape_};
    int stream_bins_;
    int frames_ = 0;  // Stops counting at `shape_memory_frames`
};

}  // namespace blanch::detail::format_1
