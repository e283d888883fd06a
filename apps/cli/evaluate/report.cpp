#include "evaluate/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "support/messages.hpp"

namespace blanch::cli {
namespace {

using TextRow = std::vector<std::string>;

/// Counts the characters of UTF-8 text.
std::size_t width_of(const std::string& text) {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xc0) != 0x80; };
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

/// The first column is flush left, the others flush right.
std::string aligned(const std::vector<TextRow>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const TextRow& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], width_of(row[i]));
    }
    std::string text = "\n";
    for (const TextRow& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - width_of(row[i]), ' ');
            text += i == 0 ? row[i] + padding : "   " + padding + row[i];
        }
        text += '\n';
    }
    return text;
}

std::string mean_text(const std::optional<Summary>& summary, const Metric& metric) {
    return summary ? fmt::format("{:.{}f}", summary->mean, metric.decimals) : "-";
}

std::string overall_table(const Results& results) {
    std::vector<TextRow> rows{{"Method"}};
    for (const Metric& metric : results.metrics) rows[0].push_back(metric.title);
    for (std::size_t method = 0; method < results.methods.size(); ++method) {
        TextRow& row = rows.emplace_back(1, results.methods[method]);
        for (std::size_t i = 0; i < results.metrics.size(); ++i) {
            const std::optional<Summary> summary = results.summary(i, {method});
            row.push_back(mean_text(summary, results.metrics[i]));
            if (summary && summary->margin) {
                row.back() +=
                    fmt::format(" ± {:.{}f}", *summary->margin, results.metrics[i].decimals);
            }
        }
    }
    return aligned(rows);
}

std::string breakdown_table(const Results& results, std::size_t metric) {
    std::vector<TextRow> rows{results.methods};
    rows[0].insert(rows[0].begin(), results.metrics[metric].title);
    const auto add_row = [&](const std::string& label, Selection which) {
        TextRow& row = rows.emplace_back(1, "  " + label);
        for (; which.method < results.methods.size(); ++which.method) {
            row.push_back(mean_text(results.summary(metric, which), results.metrics[metric]));
        }
    };
    for (std::size_t noise = 0; noise < results.noises.size(); ++noise) {
        add_row(printable(results.noises[noise]), {.noise = noise});
    }
    for (std::size_t snr = 0; snr < results.snrs_db.size(); ++snr) {
        add_row(fmt::format("SNR {:g} dB", results.snrs_db[snr]), {.snr = snr});
    }
    return aligned(rows);
}

/// Quoted, and with an apostrophe before anything that a spreadsheet would run as a formula.
std::string csv_text(std::string_view text) {
    std::string field = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
    for (const char c : text) field.append(c == '"' ? 2 : 1, c);
    return field + '"';
}

std::string description_of(const Results& results) {
    return fmt::format("{} at {} Hz, {} preset", results.task, results.rate_hz, results.preset);
}

}  // namespace

std::string tables_of(const Results& results) {
    std::string text = fmt::format("{}: means over {} {}(s)", description_of(results),
                                   results.trials.size() / results.methods.size(),
                                   results.is_of_pairs() ? "pair" : "mixture");
    if (results.distinct_noises() > 1) {
        text += fmt::format(", with 95 % intervals over the {} {}", results.distinct_noises(),
                            results.is_of_pairs() ? "pairs" : "noises");
    }
    text += '\n';
    text += overall_table(results);
    if (results.is_of_pairs()) return text;
    for (std::size_t i = 0; i < results.metrics.size(); ++i) text += breakdown_table(results, i);
    return text;
}

std::string csv_of(const Results& results) {
    std::string csv = results.is_of_pairs() ? "method,preset,pair" : "method,preset,noise,snr_db";
    for (const Metric& metric : results.metrics) csv += "," + metric.column;
    csv += '\n';
    for (const Trial& trial : results.trials) {
        csv += fmt::format("{},{},{}", results.methods[trial.method], results.preset,
                           csv_text(results.noises[trial.noise]));
        if (!results.is_of_pairs()) csv += fmt::format(",{}", results.snrs_db[trial.snr]);
        for (const auto& score : trial.scores) csv += score ? fmt::format(",{:.6g}", *score) : ",";
        csv += '\n';
    }
    return csv;
}

CurveFigure curves_of(const Results& results) {
    CurveFigure figure{
        .x_label = "SNR (dB)",
        .caption = description_of(results) + "; bars are 95 % intervals over the noises",
        .legend = results.methods};
    for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
        figure.panels.push_back({results.metrics[metric].title});
        for (std::size_t method = 0; method < results.methods.size(); ++method) {
            std::vector<CurvePoint>& curve = figure.panels.back().curves.emplace_back();
            for (std::size_t snr = 0; snr < results.snrs_db.size(); ++snr) {
                if (const auto point = results.summary(metric, {.method = method, .snr = snr})) {
                    curve.push_back({results.snrs_db[snr], point->mean, point->margin.value_or(0)});
                }
            }
        }
    }
    return figure;
}

}  // namespace blanch::cli
