// blanch for C99 and any language that calls C. Link -lblanch.
//
// - Zero or NULL in a field means the command's default, and NULL for options means all defaults.
// - A length counts the samples of one channel. Full scale is 1 for float and 32768 for int16_t.
// - A handle serves one thread at a time, except a model, which any number may share.
// - Unless they fail, the calls that process, flush, reset, set or return a number neither
//   allocate nor lock, so they suit an audio thread.

#ifndef BLANCH_BLANCH_H
#define BLANCH_BLANCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(blanch_c_EXPORTS)
#define BLANCH_API __declspec(dllexport)
#elif defined(__GNUC__)
#define BLANCH_API __attribute__((visibility("default")))
#else
#define BLANCH_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming)

// Errors

typedef enum blanch_status {
    BLANCH_OK = 0,
    /// A null pointer, a setting that is out of range or would be ignored, or a bad model or
    /// sample.
    BLANCH_INVALID_ARGUMENT,
    BLANCH_OUT_OF_MEMORY,
    BLANCH_INTERNAL_ERROR,
    /// Only from the calls that check a stream.
    BLANCH_DOUBTFUL_RESULT
} blanch_status;

/// The cause of this thread's last status other than BLANCH_OK. It lasts until the next one.
BLANCH_API const char* blanch_last_error(void);

/// Such as "0.1.0".
BLANCH_API const char* blanch_version(void);

// Models. A call that makes a handle sets it to NULL if it fails, and destroying NULL does nothing.

typedef struct blanch_model blanch_model;

/// Reads a file from `blanch train` or `--save-model`.
BLANCH_API blanch_status blanch_model_load(blanch_model** model, const char* path);

/// The same, from the file's contents.
BLANCH_API blanch_status blanch_model_parse(blanch_model** model, const char* text, size_t size);

/// The contents of the model's file, to be released with `blanch_text_destroy`.
BLANCH_API blanch_status blanch_model_write(char** text, const blanch_model* model);
BLANCH_API void blanch_text_destroy(char* text);

/// Streams that use the model keep it alive.
BLANCH_API void blanch_model_destroy(blanch_model* model);

// Settings

typedef enum blanch_method {
    BLANCH_METHOD_DEFAULT = 0,
    BLANCH_METHOD_PARNMF,
    BLANCH_METHOD_ADAPTIVE_NMF,
    BLANCH_METHOD_FIXED_NMF,
    BLANCH_METHOD_MMSE,
    BLANCH_METHOD_MINSTAT,
    BLANCH_METHOD_IMCRA
} blanch_method;

typedef enum blanch_preset {
    BLANCH_PRESET_DEFAULT = 0,
    BLANCH_PRESET_PAPER,
    BLANCH_PRESET_FAST
} blanch_preset;

/// What to keep. All else is noise.
typedef enum blanch_signal {
    BLANCH_SIGNAL_DEFAULT = 0,
    BLANCH_SIGNAL_SPEECH,
    BLANCH_SIGNAL_ANYTHING
} blanch_signal;

/// The noise alone, interleaved, at the level that it has in the stream. Give one of the two
/// pointers, or neither for no sample.
typedef struct blanch_noise_sample {
    const float* f32;
    const int16_t* s16;
    size_t length;
    int channels;           ///< By default, as the stream
    double sample_rate_hz;  ///< Likewise
} blanch_noise_sample;

/// What it points to is needed only during the call that takes it.
typedef struct blanch_config {
    double sample_rate_hz;  ///< From 8000 to 192000; it has no default
    int channels;           ///< By default 1
    blanch_method method;
    blanch_preset preset;
    blanch_signal signal;
    const blanch_model* model;
    blanch_noise_sample noise_sample;
} blanch_config;

// Filters: audio in, audio out

typedef struct blanch_filter blanch_filter;

typedef struct blanch_whiten_options {
    int order;
    /// Hold the whitened noise at this RMS level, from -120 to 0. By default the filter is monic.
    const double* noise_dbfs;
    bool link;  ///< Every channel gets the first one's filter
    bool zero_latency;
} blanch_whiten_options;

typedef struct blanch_enhance_options {
    const double* max_attenuation_db;  ///< From 0 to 100; by default 25
    bool conventional;                 ///< Use the published OM-LSA gain
    bool independent;                  ///< Each channel gets a gain of its own
} blanch_enhance_options;

BLANCH_API blanch_status blanch_whitener_create(blanch_filter** filter, const blanch_config* config,
                                                const blanch_whiten_options* options);
BLANCH_API blanch_status blanch_enhancer_create(blanch_filter** filter, const blanch_config* config,
                                                const blanch_enhance_options* options);
BLANCH_API void blanch_filter_destroy(blanch_filter* filter);

/// Takes a block of any length, interleaved or with a pointer for each channel, and gives as much,
/// `blanch_filter_latency` samples late. `out` may be `in`. Integers are rounded and clipped.
BLANCH_API blanch_status blanch_filter_process_f32(blanch_filter* filter, const float* in,
                                                   float* out, size_t length);
BLANCH_API blanch_status blanch_filter_process_s16(blanch_filter* filter, const int16_t* in,
                                                   int16_t* out, size_t length);
BLANCH_API blanch_status blanch_filter_process_planar_f32(blanch_filter* filter,
                                                          const float* const* in, float* const* out,
                                                          size_t length);
BLANCH_API blanch_status blanch_filter_process_planar_s16(blanch_filter* filter,
                                                          const int16_t* const* in,
                                                          int16_t* const* out, size_t length);

/// Ends the stream and gives its last `blanch_filter_latency` samples; `room` is the length that
/// `tail` can hold. The next block starts a new stream.
BLANCH_API blanch_status blanch_filter_flush_f32(blanch_filter* filter, float* tail, size_t room);
BLANCH_API blanch_status blanch_filter_flush_s16(blanch_filter* filter, int16_t* tail, size_t room);
BLANCH_API blanch_status blanch_filter_flush_planar_f32(blanch_filter* filter, float* const* tail,
                                                        size_t room);
BLANCH_API blanch_status blanch_filter_flush_planar_s16(blanch_filter* filter, int16_t* const* tail,
                                                        size_t room);

/// Starts a new stream, and keeps the noise sample.
BLANCH_API blanch_status blanch_filter_reset(blanch_filter* filter);

/// Changes an enhancer's limit between blocks, without a click.
BLANCH_API blanch_status blanch_filter_set_max_attenuation_db(blanch_filter* filter,
                                                              double attenuation_db);

/// In samples.
BLANCH_API size_t blanch_filter_latency(const blanch_filter* filter);

/// How many NaN, infinite or huge samples of this stream were read as zero.
BLANCH_API uint64_t blanch_filter_invalid_samples(const blanch_filter* filter);

/// How many samples of this stream did not fit an `int16_t`.
BLANCH_API uint64_t blanch_filter_clipped_samples(const blanch_filter* filter);

/// BLANCH_DOUBTFUL_RESULT where the command would warn or fail after the stream so far: a noise
/// sample that does not fit, music taken for noise, or invalid or clipped samples.
BLANCH_API blanch_status blanch_filter_check(const blanch_filter* filter);

/// The model with what has been learnt of the noise, as `--save-model` writes it.
BLANCH_API blanch_status blanch_filter_adapted_model(blanch_model** model,
                                                     const blanch_filter* filter);

// Analyzers: audio in, frames out. Each frame goes to a callback, with the `context` that was given
// beside it, during the call that completes the frame. The callback must not use the analyzer.

typedef struct blanch_analyzer blanch_analyzer;

/// The arrays last until the callback returns. Bins run from 0 Hz to half the sample rate.
typedef struct blanch_noise_frame {
    size_t channel;
    double time_s;  ///< The frame's centre in the input
    size_t bins;
    const float* psd;       ///< One-sided, in power per hertz
    const float* presence;  ///< The probability that each bin holds the signal
} blanch_noise_frame;

typedef struct blanch_detection_frame {
    size_t channel;
    double time_s;
    double presence;  ///< The probability that the frame holds the signal
    double snr_db;
} blanch_detection_frame;

typedef struct blanch_pitch_frame {
    size_t channel;
    double time_s;
    double f0_hz;    ///< Zero when unvoiced
    double voicing;  ///< The probability that the frame is voiced
} blanch_pitch_frame;

typedef struct blanch_direction_frame {
    double time_s;
    double azimuth_deg;  ///< From +x towards +y, from 0 to below 360
    double strength;     ///< From 0 to 1: above a half, there is a source at that azimuth
} blanch_direction_frame;

typedef void (*blanch_on_noise)(const blanch_noise_frame* frame, void* context);
typedef void (*blanch_on_detection)(const blanch_detection_frame* frame, void* context);
typedef void (*blanch_on_pitch)(const blanch_pitch_frame* frame, void* context);
typedef void (*blanch_on_direction)(const blanch_direction_frame* frame, void* context);

typedef struct blanch_pitch_options {
    double min_hz;
    double max_hz;
    bool no_whitening;  ///< The command's `--method none`
} blanch_pitch_options;

typedef struct blanch_microphone {
    double x_m;
    double y_m;
    double z_m;
} blanch_microphone;

typedef struct blanch_direction_options {
    const blanch_microphone* microphones;  ///< One for each channel; they have no default
    size_t microphone_count;
    double elevation_deg;  ///< Of the source, towards +z
    double speed_of_sound_m_s;
    bool no_tracking;  ///< Judge each block alone
} blanch_direction_options;

BLANCH_API blanch_status blanch_noise_estimator_create(blanch_analyzer** analyzer,
                                                       const blanch_config* config,
                                                       blanch_on_noise on_frame, void* context);
BLANCH_API blanch_status blanch_detector_create(blanch_analyzer** analyzer,
                                                const blanch_config* config,
                                                blanch_on_detection on_frame, void* context);
BLANCH_API blanch_status blanch_pitch_tracker_create(blanch_analyzer** analyzer,
                                                     const blanch_config* config,
                                                     const blanch_pitch_options* options,
                                                     blanch_on_pitch on_frame, void* context);
BLANCH_API blanch_status blanch_direction_finder_create(blanch_analyzer** analyzer,
                                                        const blanch_config* config,
                                                        const blanch_direction_options* options,
                                                        blanch_on_direction on_frame,
                                                        void* context);
BLANCH_API void blanch_analyzer_destroy(blanch_analyzer* analyzer);

BLANCH_API blanch_status blanch_analyzer_process_f32(blanch_analyzer* analyzer, const float* in,
                                                     size_t length);
BLANCH_API blanch_status blanch_analyzer_process_s16(blanch_analyzer* analyzer, const int16_t* in,
                                                     size_t length);
BLANCH_API blanch_status blanch_analyzer_process_planar_f32(blanch_analyzer* analyzer,
                                                            const float* const* in, size_t length);
BLANCH_API blanch_status blanch_analyzer_process_planar_s16(blanch_analyzer* analyzer,
                                                            const int16_t* const* in,
                                                            size_t length);

/// Ends the stream and reports the frames that are left. The next block starts a new stream.
BLANCH_API blanch_status blanch_analyzer_flush(blanch_analyzer* analyzer);

/// A detector's ratio of signal to noise in the stream so far. It fails while there has been only
/// digital silence.
BLANCH_API blanch_status blanch_analyzer_snr_db(double* snr_db, const blanch_analyzer* analyzer,
                                                size_t channel);

/// As for a filter. The check also finds a direction finder's dead microphones.
BLANCH_API blanch_status blanch_analyzer_reset(blanch_analyzer* analyzer);
BLANCH_API size_t blanch_analyzer_latency(const blanch_analyzer* analyzer);
BLANCH_API uint64_t blanch_analyzer_invalid_samples(const blanch_analyzer* analyzer);
BLANCH_API blanch_status blanch_analyzer_check(const blanch_analyzer* analyzer);
BLANCH_API blanch_status blanch_analyzer_adapted_model(blanch_model** model,
                                                       const blanch_analyzer* analyzer);

// NOLINTEND(modernize-use-using, readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif
