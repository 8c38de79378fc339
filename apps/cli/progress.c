#include "progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "report.h"

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void format_time_left(const photic_render_stats *stats, char *text, size_t size) {
    double left = ceil(stats->sampling_seconds * (1 - stats->progress) / stats->progress);
    if (!(left >= 0 && left < 1e9)) {
        text[0] = 0;
        return;
    }
    int seconds = (int)left;
    if (seconds < 3600)
        (void)snprintf(text, size, "%d:%02d left", seconds / 60, seconds % 60);
    else
        (void)snprintf(text, size, "%d:%02d:%02d left", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

bool show_progress(void *user, const photic_render_stats *stats) {
    (void)user;
    static const char BAR[] = "==============================";
    char left[32], figures[96], line[sizeof BAR + sizeof figures + sizeof "[] "];
    format_time_left(stats, left, sizeof left);
    int length = snprintf(figures, sizeof figures, "%3.0f%%  %.0f samples  %s", floor(100 * stats->progress),
                          floor(stats->samples), left);
    int width = (int)fmin(fmax(status_room() - length - (int)strlen("[] "), 0), sizeof BAR - 1);
    (void)snprintf(line, sizeof line, "[%-*.*s] %s", width, (int)(stats->progress * width), BAR, figures);
    report_status(line);
    return true;
}

static _Atomic(photic_render *) running;
static _Atomic double first_signal_time;

static void handle_signal(int number) {
    /* Some programs, such as timeout, signal their child and then its whole group. That is one request. */
    const double echo_seconds = 0.05;
    double now = clock_seconds(), first = 0;
    bool is_first = atomic_compare_exchange_strong(&first_signal_time, &first, now);
    photic_render *render = running;
    if (render && (is_first || now - first < echo_seconds)) {
        photic_render_cancel(render);
        return;
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

void cancel_on_signal(photic_render *render) {
    running = render;
    const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; render && i < sizeof numbers / sizeof *numbers; i++) {
        /* A shell makes its background jobs ignore the keyboard, and that must hold. */
        struct sigaction before, action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

bool was_signalled(void) { return first_signal_time != 0; }
