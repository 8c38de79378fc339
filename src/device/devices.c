#include "device/devices.h"

#include "base/options.h"
#include "device/cpu/cpu.h"
#include "device/cuda/cuda.h"
#include "device/cuda/images.h"

static void report_fallback(const Host *host, const photic_error *cause) {
    notify(&host->notices, "rendering on the CPU: %s", cause->message);
}

photic_status devices_open(Host host, const photic_engine_options *options, Devices *devices, photic_error *error) {
    *devices = (Devices){.insists_on_cuda = options->device == PHOTIC_DEVICE_CUDA};
    if (options->cuda_context && options->device == PHOTIC_DEVICE_CPU)
        return fail(error, PHOTIC_INVALID, "cuda_context is given, but device is cpu");
    TRY(cpu_device_create(host, options, &devices->cpu, error));
    if (devices->insists_on_cuda || options->cuda_context)
        return error_locate(error, cuda_device_create(host, options, &devices->cuda, error), "cannot render with CUDA");
    if (options->device == PHOTIC_DEVICE_AUTO && module_image(0))
        devices->owes_notice = cuda_device_create(host, options, &devices->cuda, &devices->absence) != PHOTIC_OK;
    return PHOTIC_OK;
}

void devices_report_absence(Devices *devices) {
    if (atomic_exchange(&devices->owes_notice, false)) report_fallback(&devices->cpu->host, &devices->absence);
}

void devices_close(Devices *devices) {
    if (devices->cuda) devices->cuda->calls->destroy(devices->cuda);
    if (devices->cpu) devices->cpu->calls->destroy(devices->cpu);
}

Device *devices_preferred(const Devices *devices) {
    return devices->cuda && cuda_device_is_open(devices->cuda) ? devices->cuda : devices->cpu;
}

Device *devices_after_failure(const Devices *devices, const Device *device, const photic_error *cause,
                              photic_error *error) {
    /* The GPU has reported its fault, and gives up after a few. */
    if (device == devices->cuda && cause->status == PHOTIC_FAILED) return devices_preferred(devices);
    if (device == devices->cuda && !devices->insists_on_cuda) {
        report_fallback(&device->host, cause);
        return devices->cpu;
    }
    if (error) *error = *cause;
    return NULL;
}

photic_status devices_set_cuda_context(Devices *devices, void *context, photic_error *error) {
    if (!devices->cuda) return fail(error, PHOTIC_INVALID, "the engine was created without a GPU");
    return cuda_device_set_context(devices->cuda, context, error);
}

void devices_list(Host host, photic_device_receiver receive, void *user) {
    photic_engine_options options = default_engine();
    photic_error error;
    Device *cpu = NULL;
    bool works = cpu_device_create(host, &options, &cpu, &error) == PHOTIC_OK;
    receive(user, &(photic_device_info){PHOTIC_DEVICE_CPU, works ? cpu->name : "", 0, works ? NULL : error.message});
    if (works) cpu->calls->destroy(cpu);
    cuda_list_devices(host, receive, user);
}

static bool needs_gpu(const ImageProgram *program) {
    for (size_t i = 0; i < program->plane_count; i++)
        if (program->planes[i].use >= PLANE_ON_GPU) return true;
    return program->call.run;
}

/* Whatever keeps the GPU from any other program, the CPU gives the same picture. */
photic_status run_image_program(Devices *devices, const ImageProgram *program, photic_error *error) {
    Device *device = devices_preferred(devices);
    bool has_gpu = device != devices->cpu;
    if (needs_gpu(program))
        return has_gpu ? device->calls->run_image(device, program, error)
                       : fail(error, PHOTIC_UNAVAILABLE, "the engine has no GPU");
    if (has_gpu && device->calls->run_image(device, program, NULL) == PHOTIC_OK) return PHOTIC_OK;
    return devices->cpu->calls->run_image(devices->cpu, program, error);
}
