#include "arguments/file_arguments.hpp"

#include <memory>
#include <utility>

#include "arguments/shared_options.hpp"
#include "support/audio_format.hpp"

namespace blanch::cli {
namespace {

/// The parser sees one list of paths, and would show it as that.
class FileHelp : public CLI::Formatter {
public:
    explicit FileHelp(std::string output_help) : output_help_(std::move(output_help)) {}

    std::string make_usage(const CLI::App* /*command*/, std::string name) const override {
        return "Usage: " + name + " [OPTIONS] IN OUT\n       " + name +
               " [OPTIONS] IN... --out-dir DIR\n";
    }

    std::string make_positionals(const CLI::App* /*command*/) const override {
        const auto row = [this](std::string name, const std::string& help) {
            name.resize(get_column_width(), ' ');
            return name + help + '\n';
        };
        return "\nPositionals:\n" + row("  IN", "The recording; - is standard input") +
               row("  OUT", output_help_ + "; - is standard output") +
               row("  IN...", "Recordings, and folders with recordings at any depth");
    }

private:
    std::string output_help_;
};

void add_files(CLI::App& command, FileOptions& files, const std::string& output_help,
               const std::vector<std::string>& formats, const std::string& usual_format) {
    command.formatter(std::make_shared<FileHelp>(output_help));
    add_paths(command, "IN", files.paths, "");
    const auto without_dot = [](const std::string& text) {
        return text.substr(text.starts_with('.') ? 1 : 0);
    };
    CLI::Option* out_dir =
        command.add_option("--out-dir", files.out_dir, "Write a result for each recording here")
            ->option_text("DIR");
    command.add_option("--format", files.format, "Of those results; default: " + usual_format)
        ->transform(CLI::IsMember(formats, CLI::ignore_case))
        ->transform(without_dot)
        ->needs(out_dir);
    add_plot(command, files.plot);
}

}  // namespace

void add_table_files(CLI::App& command, FileOptions& files, const std::string& output_help,
                     const std::vector<std::string>& formats) {
    files.format = formats.front();
    add_files(command, files, output_help, formats, files.format);
}

void add_audio_files(CLI::App& command, FileOptions& files) {
    add_files(command, files, "The result, in the format of its extension", audio_output_formats(),
              "the recording's if that is lossless, or else wav");
    command.add_option("--bits", files.bits, "Write integer samples; WAV is float otherwise")
        ->check(CLI::IsMember({8, 16, 24, 32}));
}

}  // namespace blanch::cli
