#include "arguments/file_arguments.hpp"
#include "arguments/shared_options.hpp"
#include "arguments/subcommands.hpp"

namespace blanch::cli {
namespace {

void add_whiten(CLI::App& app) {
    auto [command, options] = add_command(app, "whiten", "Make the noise white", run_whiten);
    add_audio_files(command, options.files);
    add_method(command, options.method);
    add_signal(command, options.method);
    add_sample(command, options.sample);
    add_order(command, options.order);
    command
        .add_option("--noise-dbfs", options.noise_dbfs,
                    "Hold the whitened noise at this RMS level; default: a monic filter")
        ->check(between(-120, 0));
    command.add_flag("--link", options.link, "Give every channel the first one's filter");
    command.add_flag("--zero-latency", options.zero_latency, "Take the filter from the past only");
}

void add_noise(CLI::App& app) {
    auto [command, options] =
        add_command(app, "noise", "Estimate the noise spectrum of each frame", run_noise);
    add_table_files(command, options.files, "The spectra, as .csv or .npy");
    add_method(command, options.method);
    add_signal(command, options.method);
    add_sample(command, options.sample);
    add_side_output(command, "--presence", options.presence,
                    "Also write the probability that each bin holds the signal");
}

void add_detect(CLI::App& app) {
    auto [command, options] =
        add_command(app, "detect", "Find the voice or any event, and the SNR", run_detect);
    add_table_files(command, options.files,
                    "Each frame as .csv or .npy, or Audacity labels as .txt",
                    {"csv", "npy", "txt"});
    add_method(command, options.method);
    add_signal(command, options.method);
    add_sample(command, options.sample);
}

void add_direction(CLI::App& app) {
    auto [command, options] = add_command(
        app, "direction", "Find the azimuth of a sound with a microphone array", run_direction);
    add_table_files(command, options.files, "Each block of 128 ms, as .csv or .npy");
    command.add_option("--mics", options.microphones_path, "A row x_m,y_m,z_m for each channel")
        ->type_name("FILE")
        ->required();
    command.add_option("--elevation-deg", options.elevation_deg, "Of the source, towards +z")
        ->check(between(-89, 89))
        ->capture_default_str();
    command.add_option("--speed-of-sound-m-s", options.speed_of_sound_m_s, "About 1480 in water")
        ->check(between(100, 10'000))
        ->capture_default_str();
    command.add_flag("--no-tracking", options.no_tracking, "Judge each block alone");
    add_method(command, options.method);
    add_signal(command, options.method);
    add_sample(command, options.sample);
    // A model has no place for the noise's covariance.
    command.remove_option(command.get_option("--save-model"));
}

void add_pitch(CLI::App& app) {
    auto [command, options] = add_command(app, "pitch", "Track the pitch every 10 ms", run_pitch);
    add_table_files(command, options.files, "The track, as .csv, .npy or Praat's .PitchTier",
                    {"csv", "npy", "PitchTier"});
    add_method(command, options.method, {"none"});
    add_sample(command, options.sample);
    command.remove_option(command.get_option("--save-model"));
    command.add_option("--min-hz", options.min_hz,
                       "The lowest pitch, from 25; default: 50, or 60 with --preset paper");
    command.add_option("--max-hz", options.max_hz,
                       "The highest pitch, up to 2000; default: 1100, or 380 with --preset paper");
}

void add_enhance(CLI::App& app) {
    auto [command, options] = add_command(app, "enhance", "Remove the noise", run_enhance);
    add_audio_files(command, options.files);
    add_method(command, options.method);
    add_signal(command, options.method.signal,
               "the model's, or else anything with a sample or a pause, and speech without");
    add_sample(command, options.sample);
    command
        .add_option("--max-attenuation-db", options.max_attenuation_db,
                    "Limit the suppression; default: 25")
        ->check(between(0, 100));
    add_conventional(command, options.conventional);
    command.add_flag("--independent", options.independent,
                     "Treat the channels apart; default: one gain for all");
}

}  // namespace

void add_file_commands(CLI::App& app) {
    add_whiten(app);
    add_noise(app);
    add_detect(app);
    add_direction(app);
    add_pitch(app);
    add_enhance(app);
}

}  // namespace blanch::cli
