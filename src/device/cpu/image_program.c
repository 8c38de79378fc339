/* Running image kernels on the CPU: each step's rows are shared among the threads. */
#include "base/parallel.h"
#include "device/cpu/widths.h"

enum { ROWS_PER_TASK = 8 };

typedef struct Job {
    ImageStep step;
    RunImageRow *run_row;
} Job;

static void run_rows(void *context, size_t task, int worker) {
    (void)worker;
    const Job *job = context;
    FloatMode mode = enter_kernel_float_mode();
    for (uint32_t y = task * ROWS_PER_TASK; y < (task + 1) * ROWS_PER_TASK && y < job->step.height; y++)
        job->run_row(&job->step, y);
    restore_float_mode(mode);
}

static photic_status run_steps(Job job, const Host *host, const ImageProgram *program, void **scratch,
                               photic_error *error) {
    for (const ImageStep *step = program->steps; step < program->steps + program->step_count; step++) {
        if (program->is_cancelled && *program->is_cancelled) return fail(error, PHOTIC_CANCELLED, "cancelled");
        job.step = *step;
        for (size_t i = 0; i < IMAGE_STEP_PLANES; i++) {
            const ImagePlane *plane = step->planes[i];
            if (!plane) continue;
            void **own = &scratch[plane - program->planes];
            if (!plane->pixels && !*own) *own = memory_allocate_plane(host->memory, plane->size, 1);
            job.step.planes[i] = plane->pixels ? plane->pixels : *own;
            if (!job.step.planes[i]) return out_of_memory(error);
        }
        parallel_for(host->threads, (step->height + ROWS_PER_TASK - 1) / ROWS_PER_TASK, run_rows, &job);
    }
    return PHOTIC_OK;
}

photic_status run_image_rows(RunImageRow *run_row, const Host *host, const ImageProgram *program, photic_error *error) {
    void *scratch[IMAGE_PROGRAM_PLANES] = {0};
    photic_status status = run_steps((Job){.run_row = run_row}, host, program, scratch, error);
    for (size_t i = 0; i < program->plane_count; i++) memory_free(scratch[i]);
    return status;
}
