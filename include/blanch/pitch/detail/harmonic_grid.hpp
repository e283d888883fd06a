#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "blanch/pitch/detail/harmonic_basis.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/sanitize.hpp"
#include "blanch/simd/sums.hpp"
#include "blanch/spectral/fft.hpp"

namespace blanch::detail {

/// Fits every number of harmonics at every pitch on a grid, exactly, from one zero-padded FFT.
template <Sample T, class Transform = RealFft<T>>
class HarmonicGrid {
public:
    /// The pitches are the bins from `first_bin` to `last_bin` of the transform.
    HarmonicGrid(int frame_size, Transform fft, int first_bin, int last_bin, int max_harmonics)
        : fft_(std::move(fft)),
          first_bin_(to_size(first_bin)),
          frame_size_(to_size(frame_size)),
          stride_(padded<T>(to_size(last_bin - first_bin + 1))) {
        for (int order = 1; order <= max_harmonics; ++order) {
            const int count = (std::min)(last_bin + 1, fft_.size() / (2 * order)) - first_bin;
            if (count > 0) points_.push_back(to_size(count));
        }
        shares_.resize(orders() * stride_);
        correlations_.resize(orders() * stride_);
        for (std::size_t first = 0; first < size(); first += block) tabulate_block(first);
    }

    /// False, and nothing is fitted, if the frame is silent.
    bool fit(std::span<const T> frame) noexcept {
        if (!normalise(frame)) return false;
        fft_.forward();
        gather();
        fit_blocks();
        return true;
    }

    /// The last frame at unit energy, and the energy that it had.
    [[nodiscard]] std::span<const T> frame() const noexcept {
        return fft_.samples().first(frame_size_);
    }
    [[nodiscard]] double energy() const noexcept { return energy_; }

    /// The share of that energy which `order` harmonics explain, at each pitch that keeps them
    /// below Nyquist. A kernel may read on to the end of its last pack.
    [[nodiscard]] std::span<const T> shares(std::size_t order) const noexcept {
        return {shares_.data() + (order - 1) * stride_, points_[order - 1]};
    }

    /// The highest order that fits below Nyquist at the pitch `point`.
    [[nodiscard]] std::size_t orders(std::size_t point = 0) const noexcept {
        std::size_t count = points_.size();
        while (count > 0 && points_[count - 1] <= point) --count;
        return count;
    }

    [[nodiscard]] std::size_t size() const noexcept { return points_[0]; }

    /// In cycles per sample.
    [[nodiscard]] double pitch(std::size_t point) const noexcept {
        return static_cast<double>(first_bin_ + point) * step();
    }
    [[nodiscard]] double step() const noexcept { return 1.0 / fft_.size(); }

private:
    /// Neighbouring pitches are fitted together, one in each lane of the widest register.
    static constexpr std::size_t block = vector_alignment / sizeof(T);

    // A block's table is a row for each harmonic's rotation to centred time, then a row for each
    // Cholesky element; a row is `block` cosine values, then as many sine values. Harmonics above
    // Nyquist keep zeros, and so add nothing.
    void tabulate_block(std::size_t first) {
        const std::size_t rotations = orders(first);
        const std::size_t start = table_.size();
        table_.resize(start + 2 * block * (rotations + triangle(rotations)));
        for (std::size_t point = first; point < (std::min)(first + block, size()); ++point) {
            using Lane = Pack<double, 1>;
            const auto put = [&](std::size_t row, const Lane& cos, const Lane& sin) {
                T* element = &table_[start + 2 * block * row + point - first];
                element[0] = static_cast<T>(cos.value);
                element[block] = static_cast<T>(sin.value);
            };
            const std::size_t order = orders(point);
            const HarmonicBasis<Lane> basis(pitch(point), 0, order, static_cast<int>(frame_size_));
            for (std::size_t a = 0; a < order; ++a) {
                const CosSin<Lane>& on = basis.half_frame[a + 1];
                const CosSin<Lane>& back = basis.half_sample[a + 1];
                put(a, on.cos * back.cos + on.sin * back.sin,
                    on.sin * back.cos - on.cos * back.sin);
            }
            for (std::size_t i = 0; i < triangle(order); ++i) {
                put(rotations + i, basis.factors[i].cos, basis.factors[i].sin);
            }
        }
    }

    bool normalise(std::span<const T> frame) noexcept {
        constexpr double least_energy = sizeof(T) == 4 ? 1e-60 : 1e-280;
        const std::span<T> samples = fft_.samples().first(frame_size_);
        copy_sanitized(frame.first(frame_size_), samples.data());
        energy_ = energy_of<T>(samples);
        if (energy_ < least_energy) return false;
        const auto scale = static_cast<T>(1 / std::sqrt(energy_));
        Eigen::Map<Spectrum<T>>(samples.data(), std::ssize(samples)) *= scale;
        return true;
    }

    /// Sorts the bins into a row for each harmonic.
    void gather() noexcept {
        const std::complex<T>* dft = fft_.bins().data();
        std::copy_n(dft + first_bin_, size(), correlations_.data());
        for (std::size_t harmonic = 2; harmonic <= points_.size(); ++harmonic) {
            std::complex<T>* row = &correlations_[(harmonic - 1) * stride_];
            const std::complex<T>* bins = dft + harmonic * first_bin_;
            const std::size_t count = points_[harmonic - 1];
            BLANCH_UNROLL
            for (std::size_t point = 0; point < count; ++point) {
                // GCC assigns the two parts one by one.
                std::memcpy(&row[point], &bins[harmonic * point], sizeof(*row));
            }
        }
    }

    void fit_blocks() noexcept {
        vectorised<T>([this]<class P>() BLANCH_KERNEL {
            const T* table = table_.data();
            std::size_t order = points_.size();
            for (std::size_t first = 0; first < size(); first += block) {
                while (points_[order - 1] <= first) --order;
                for (std::size_t lane = 0; lane < block; lane += P::lanes) {
                    fit_pack<P>(first + lane, order, table + lane);
                }
                table += 2 * block * (order + triangle(order));
            }
        });
    }

    template <class P>
    BLANCH_INLINE void fit_pack(std::size_t point, std::size_t order, const T* table) noexcept {
        const auto load = [=](std::size_t row) BLANCH_KERNEL {
            const T* cos = table + 2 * block * row;
            return CosSin<P>{P::load(cos), P::load(cos + block)};
        };
        const T* gathered = reinterpret_cast<const T*>(&correlations_[point]);
        T* shares = &shares_[point];
        const std::size_t stride = stride_;
        PerHarmonic<P> centred;
        for (std::size_t a = 0; a < order; ++a) {
            const P low = P::load(gathered + 2 * a * stride);
            const P high = P::load(gathered + 2 * a * stride + P::lanes);
            const CosSin<P> bin{shuffle<strided<0, 2>, P::lanes>(low, high),
                                shuffle<strided<1, 2>, P::lanes>(low, high)};
            centred[a] = bin.turned(load(a));
        }
        P share = T(0);
        fit_harmonics(
            centred, order, [=](std::size_t i) BLANCH_KERNEL { return load(order + i); },
            [&](std::size_t a, const P& gain) BLANCH_KERNEL {
                share = share + gain;
                share.store(shares + a * stride);
            });
    }

    Transform fft_;
    std::size_t first_bin_;
    std::size_t frame_size_;
    std::size_t stride_;
    std::vector<std::size_t> points_;  // for each order, how many pitches keep it below Nyquist
    AlignedVector<T> table_;
    AlignedVector<std::complex<T>> correlations_;
    AlignedVector<T> shares_;
    double energy_ = 0;
};

}  // namespace blanch::detail
