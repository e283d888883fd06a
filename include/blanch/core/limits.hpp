#pragma once

/// Constructors and readers refuse anything beyond these, before they allocate.
namespace blanch::limits {

inline constexpr double min_sample_rate_hz = 8'000;
inline constexpr double max_sample_rate_hz = 192'000;
inline constexpr int min_frame_size = 16;
inline constexpr int max_frame_size = 16'384;
inline constexpr int max_fft_size = 1 << 22;
inline constexpr int max_order = 256;
inline constexpr int max_channels = 256;
inline constexpr int max_microphones = 16;
inline constexpr int max_atoms = 1'024;

/// Larger samples are treated like NaN: their squares would overflow a float. Audio at the scale
/// of 32-bit integers passes.
inline constexpr double max_sample_magnitude = 4'294'967'296.0;

}  // namespace blanch::limits
