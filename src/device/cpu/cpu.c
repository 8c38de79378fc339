#include "device/cpu/cpu.h"

#include "base/text.h"
#include "device/cpu/objects.h"

static void destroy(Device *device) {
    CpuDevice *cpu = (CpuDevice *)device;
    if (cpu->embree) rtcReleaseDevice(cpu->embree);
    memory_free(cpu);
}

static photic_status run_image(Device *device, const ImageProgram *program, photic_error *error) {
    return run_image_rows(((const CpuDevice *)device)->width.run_image_row, &device->host, program, error);
}

photic_status cpu_device_create(Host host, const photic_engine_options *options, Device **device, photic_error *error) {
    static const DeviceCalls CALLS = {destroy,          cpu_create_scene, cpu_destroy_scene, cpu_create_film,
                                      cpu_sample,       cpu_read_film,    cpu_survey,        NULL,
                                      cpu_destroy_film, run_image};
    CpuDevice *cpu = allocate(host.memory, CpuDevice, 1);
    if (!cpu) return out_of_memory(error);
    cpu->base = (Device){.calls = &CALLS, .host = host, .kind = PHOTIC_DEVICE_CPU};
    cpu->spatial_splits = options->spatial_splits;
    cpu->tracer = options->tracer;
    photic_status status = choose_width((int)options->lanes, &cpu->width, error);
    if (status == PHOTIC_OK && cpu->tracer == PHOTIC_TRACER_STREAM && cpu->width.lanes < LEAST_STREAM_LANES)
        status = fail(error, PHOTIC_UNAVAILABLE, "the stream tracer needs %d lanes, and these kernels have %d",
                      LEAST_STREAM_LANES, cpu->width.lanes);
    if (status == PHOTIC_OK) status = embree_open(&host, &cpu->embree, error);
    if (status != PHOTIC_OK) {
        destroy(&cpu->base);
        return status;
    }
    text_format(cpu->base.name, sizeof cpu->base.name, "CPU, %d thread%s, %s", host.threads,
                host.threads == 1 ? "" : "s", cpu->width.instruction_set);
    *device = &cpu->base;
    return PHOTIC_OK;
}
