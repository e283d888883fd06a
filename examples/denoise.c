// Removes the noise from a raw stream of 16-bit mono speech: denoise 16000 <noisy.raw >clean.raw
#include <blanch/blanch.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    const blanch_config config = {.sample_rate_hz = argc > 1 ? atof(argv[1]) : 48000};
    blanch_filter* filter;
    if (blanch_enhancer_create(&filter, &config, NULL) != BLANCH_OK) {
        fprintf(stderr, "denoise: %s\n", blanch_last_error());
        return 1;
    }
    enum { block_length = 256, room = 8192 };  // Room for the tail at any rate
    static int16_t block[room];
    const size_t latency = blanch_filter_latency(filter);
    size_t early = latency;  // So much of the output lies before the input's start
    for (size_t length; (length = fread(block, sizeof *block, block_length, stdin)) > 0;) {
        blanch_filter_process_s16(filter, block, block, length);
        const size_t skipped = early < length ? early : length;
        fwrite(block + skipped, sizeof *block, length - skipped, stdout);
        early -= skipped;
    }
    blanch_filter_flush_s16(filter, block, room);
    fwrite(block + early, sizeof *block, latency - early, stdout);
    blanch_filter_destroy(filter);
    return fflush(stdout) != 0 || ferror(stdout) || ferror(stdin);
}
