#pragma once

// The only header that knows which library computes the FFT.

#include <complex>
#include <span>

#include "blanch/core/error.hpp"
#include "blanch/core/types.hpp"

#ifndef BLANCH_USE_FFTW
#define BLANCH_USE_FFTW 1
#endif

#if BLANCH_USE_FFTW

#include <fftw3.h>

#include <memory>
#include <mutex>
#include <type_traits>

namespace blanch::detail {

/// Of FFTW's functions only those that execute a plan are thread-safe.
inline std::mutex fftw_planner_mutex;

template <Sample T>
struct Fftw;

template <>
struct Fftw<float> {
    using Complex = fftwf_complex;
    using Plan = fftwf_plan;
    static constexpr auto& plan_forward = fftwf_plan_dft_r2c_1d;
    static constexpr auto& plan_inverse = fftwf_plan_dft_c2r_1d;
    static constexpr auto& forward = fftwf_execute_dft_r2c;
    static constexpr auto& inverse = fftwf_execute_dft_c2r;
    static constexpr auto& destroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
    using Complex = fftw_complex;
    using Plan = fftw_plan;
    static constexpr auto& plan_forward = fftw_plan_dft_r2c_1d;
    static constexpr auto& plan_inverse = fftw_plan_dft_c2r_1d;
    static constexpr auto& forward = fftw_execute_dft_r2c;
    static constexpr auto& inverse = fftw_execute_dft_c2r;
    static constexpr auto& destroy = fftw_destroy_plan;
};

/// Copies share the plans, which serve any buffers of the planned size and alignment.
template <Sample T>
class FftEngine {
public:
    /// FFTW takes scratch space from the heap for odd sizes, and for prime factors above 31.
    static constexpr bool may_allocate(std::size_t size) noexcept {
        if (size % 2 != 0) return true;
        for (std::size_t factor = 2; factor <= 31; ++factor) {
            while (size % factor == 0) size /= factor;
        }
        return size > 1;
    }

    FftEngine(std::span<T> samples, std::span<std::complex<T>> bins)
        : forward_(plan(Api::plan_forward, samples.size(), samples.data(), cast(bins))),
          inverse_(plan(Api::plan_inverse, samples.size(), cast(bins), samples.data())) {}

    void forward(std::span<T> samples, std::span<std::complex<T>> bins) noexcept {
        Api::forward(forward_.get(), samples.data(), cast(bins));
    }

    void inverse(std::span<std::complex<T>> bins, std::span<T> samples) noexcept {
        Api::inverse(inverse_.get(), cast(bins), samples.data());
    }

private:
    using Api = Fftw<T>;
    using SharedPlan = std::shared_ptr<std::remove_pointer_t<typename Api::Plan>>;

    static auto* cast(std::span<std::complex<T>> bins) noexcept {
        return reinterpret_cast<typename Api::Complex*>(bins.data());
    }

    // Estimated plans are the same in every run; measured ones are not, and nor is their rounding.
    template <class Planner, class In, class Out>
    static SharedPlan plan(Planner& planner, std::size_t size, In* in, Out* out) {
        std::unique_lock lock(fftw_planner_mutex);
        const typename Api::Plan made = planner(static_cast<int>(size), in, out, FFTW_ESTIMATE);
        lock.unlock();
        if (made == nullptr) fail("FFTW cannot plan a transform of size " + std::to_string(size));
        return {made, [](typename Api::Plan old) {
                    const std::lock_guard destroy_lock(fftw_planner_mutex);
                    Api::destroy(old);
                }};
    }

    SharedPlan forward_;
    SharedPlan inverse_;
};

}  // namespace blanch::detail

#else

#include <unsupported/Eigen/FFT>

namespace blanch::detail {

template <Sample T>
class FftEngine {
public:
    static constexpr bool may_allocate(std::size_t /*size*/) noexcept { return false; }

    FftEngine(std::span<T> samples, std::span<std::complex<T>> bins) {
        fft_.SetFlag(Eigen::FFT<T>::HalfSpectrum);
        fft_.SetFlag(Eigen::FFT<T>::Unscaled);
        // Eigen allocates its tables on first use; that must not be on the audio thread.
        forward(samples, bins);
        inverse(bins, samples);
    }

    void forward(std::span<T> samples, std::span<std::complex<T>> bins) noexcept {
        fft_.fwd(bins.data(), samples.data(), to_index(samples.size()));
    }

    void inverse(std::span<std::complex<T>> bins, std::span<T> samples) noexcept {
        fft_.inv(samples.data(), bins.data(), to_index(samples.size()));
    }

private:
    Eigen::FFT<T> fft_;
};

}  // namespace blanch::detail

#endif
