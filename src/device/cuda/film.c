/* A film in the GPU's memory. */
#include <string.h>
#include <sys/mman.h>

#include "base/parallel.h"
#include "device/cuda/batch.h"
#include "device/cuda/objects.h"

typedef struct CudaFilm {
    DeviceFilm base;
    CudaDevice *device;
    KernelView view;
    KernelFilm host;
    KernelLearning host_learning, learning;
    bool is_host_blank, is_host_current;
    Buffer buffer; /* the planes, the counts, and the arrays of `learning` */
    pthread_t pager;
    bool has_pager;
} CudaFilm;

static size_t pixel_count(const CudaFilm *film) { return (size_t)film->view.width * film->view.height; }
static size_t plane_bytes(const CudaFilm *film) {
    return pixel_count(film) * film_plane_count(&film->view) * sizeof(Quad);
}
static size_t count_bytes(const CudaFilm *film) { return pixel_count(film) * sizeof(uint32_t); }
static size_t film_bytes(const CudaFilm *film) { return plane_bytes(film) + count_bytes(film); }

static KernelFilm film_at(const CudaFilm *film, char *start) {
    return (KernelFilm){(Quad *)start, (uint32_t *)(start + plane_bytes(film))};
}

KernelFilm cuda_film_arrays(const DeviceFilm *film) {
    const CudaFilm *own = (const CudaFilm *)film;
    return gpu_still_has(&own->device->gpu, &own->buffer) ? film_at(own, own->buffer.address) : (KernelFilm){0};
}

bool cuda_film_is_alive(const DeviceFilm *film) {
    Gpu *gpu = &((const CudaFilm *)film)->device->gpu;
    gpu_enter(gpu);
    cuda_film_arrays(film);
    return gpu_leave(gpu, NULL) == PHOTIC_OK;
}

/* The first read would spend most of its time on page faults, so a thread takes them while the GPU samples. */
static void *fetch_pages(void *film) {
#ifdef MADV_POPULATE_WRITE
    const CudaFilm *own = film;
    const size_t page = 4096, stretch = 256 * page; /* other threads cannot map memory during a call */
    char *planes = (char *)own->host.planes;
    for (size_t done = -(uintptr_t)planes % page; done + stretch <= plane_bytes(own); done += stretch)
        (void)madvise(planes + done, stretch, MADV_POPULATE_WRITE);
#endif
    return film;
}

void cuda_destroy_film(DeviceFilm *film) {
    CudaFilm *own = (CudaFilm *)film;
    if (own->has_pager) pthread_join(own->pager, NULL);
    gpu_discard(&own->device->gpu, &own->buffer);
    memory_free(own);
}

static size_t array_bytes(const CudaFilm *film, int array) { return memory_size(film->host_learning.arrays[array]); }

static void upload_film(Gpu *gpu, CudaFilm *film) {
    size_t offsets[LEARNING_ARRAY_COUNT + 1] = {gpu_aligned(film_bytes(film))};
    for (int i = 0; i < LEARNING_ARRAY_COUNT; i++) offsets[i + 1] = offsets[i] + gpu_aligned(array_bytes(film, i));
    if (!gpu_reserve(gpu, &film->buffer, offsets[LEARNING_ARRAY_COUNT])) return;
    KernelFilm target = film_at(film, film->buffer.address);
    if (film->is_host_blank) {
        gpu_clear(gpu, target.planes, film_bytes(film));
    } else {
        gpu_upload(gpu, target.planes, film->host.planes, plane_bytes(film));
        gpu_upload(gpu, target.counts, film->host.counts, count_bytes(film));
    }
    for (int i = 0; i < LEARNING_ARRAY_COUNT; i++) {
        film->learning.arrays[i] = film->buffer.address + offsets[i];
        if (array_bytes(film, i))
            gpu_upload(gpu, film->learning.arrays[i], film->host_learning.arrays[i], array_bytes(film, i));
    }
}

photic_status cuda_create_film(DeviceScene *scene, const KernelView *view, KernelFilm film,
                               const KernelLearning *learning, DeviceFilm **device_film, photic_error *error) {
    CudaDevice *device = (CudaDevice *)scene->device;
    CudaFilm *own = allocate(device->base.host.memory, CudaFilm, 1);
    if (!own) return out_of_memory(error);
    /* The first sample goes to the first pixel. */
    bool is_blank = !film.counts[0];
    *own = (CudaFilm){{scene}, device, *view, film, *learning, .is_host_blank = is_blank, .is_host_current = true};
    own->has_pager = thread_start(&own->pager, fetch_pages, own);
    photic_status status = enter_with_scene((CudaScene *)scene, error);
    if (status == PHOTIC_OK) {
        upload_film(&device->gpu, own);
        status = gpu_leave(&device->gpu, error);
    }
    if (status == PHOTIC_OK)
        *device_film = &own->base;
    else
        cuda_destroy_film(&own->base);
    return status;
}

/* The batches of a pass are all about the same size. */
static void sample_batch(Gpu *gpu, CudaFilm *film, Pass *pass, Tally *tally) {
    const CudaScene *scene = (CudaScene *)film->base.scene;
    uint32_t most = batch_capacity(gpu, &film->view) / pass->samples, batches = (pass->pixel_count - 1) / most + 1;
    uint32_t each = (pass->pixel_count - 1) / batches + 1,
             count = (uint32_t)lesser(each, pass->pixel_count - pass->done);
    Launch launch = {
        .kernel = {scene->upload->scene, film->view, film_at(film, film->buffer.address),
                   .batch = {.pixels = pass->plan.photons.is_emitting ? NULL : film->learning.pixels + pass->done,
                             .first = pass->done,
                             .pixel_count = count,
                             .samples = pass->samples},
                   film->learning, pass->plan},
        .bvh = scene->upload->bvh};
    film->is_host_current = false;
    /* Lessons are noted along the way, and would count twice if their batch began again. */
    const atomic_bool *cancel = pass->plan.is_training || pass->plan.photons.count ? NULL : pass->cancel;
    if (batch_reserve(gpu, &film->device->workspace, &launch) &&
        batch_run(gpu, launch, scene->bvh.features, cancel, tally))
        pass->done += count;
}

photic_status cuda_sample(DeviceFilm *film, Pass *pass, Tally *tally, photic_error *error) {
    CudaFilm *own = (CudaFilm *)film;
    Gpu *gpu = &own->device->gpu;
    do {
        gpu_enter(gpu);
        if (gpu_still_has(gpu, &own->buffer)) sample_batch(gpu, own, pass, tally);
        TRY(gpu_leave(gpu, error));
    } while (pass->done < pass->pixel_count && !(pass->cancel && *pass->cancel) && seconds_now() < pass->pause_at);
    return PHOTIC_OK;
}

photic_status cuda_survey(DeviceFilm *film, const KernelPlan *plan, photic_error *error) {
    CudaFilm *own = (CudaFilm *)film;
    Gpu *gpu = &own->device->gpu;
    gpu_enter(gpu);
    if (gpu_still_has(gpu, &own->buffer)) {
        Launch launch = {.kernel = {.view = own->view,
                                    .film = film_at(own, own->buffer.address),
                                    .learning = own->learning,
                                    .plan = *plan},
                         .count = tiles_along(own->view.width) * tiles_along(own->view.height)};
        gpu_launch(gpu, KERNEL_survey_tiles, blocks_for(launch.count, BLOCK_THREADS), &launch);
    }
    return gpu_leave(gpu, error);
}

photic_status cuda_copy_array(DeviceFilm *film, LearningArray array, size_t bytes, Transfer transfer,
                              photic_error *error) {
    CudaFilm *own = (CudaFilm *)film;
    Gpu *gpu = &own->device->gpu;
    void *on_gpu = own->learning.arrays[array], *on_host = own->host_learning.arrays[array];
    gpu_enter(gpu);
    if (gpu_still_has(gpu, &own->buffer)) {
        if (transfer == TRANSFER_ZEROS)
            gpu_clear(gpu, on_gpu, bytes);
        else if (transfer == TRANSFER_TO_DEVICE)
            gpu_upload(gpu, on_gpu, on_host, bytes);
        else
            gpu_download(gpu, on_host, on_gpu, bytes);
    }
    return gpu_leave(gpu, error);
}

static photic_status download_film(CudaFilm *film, KernelFilm target, photic_error *error) {
    Gpu *gpu = &film->device->gpu;
    gpu_enter(gpu);
    if (gpu_still_has(gpu, &film->buffer)) {
        KernelFilm source = film_at(film, film->buffer.address);
        gpu_download(gpu, target.planes, source.planes, plane_bytes(film));
        gpu_download(gpu, target.counts, source.counts, count_bytes(film));
    }
    return gpu_leave(gpu, error);
}

/* A fault halfway must not spoil the samples that the host already has. */
static photic_status download_whole(CudaFilm *film, photic_error *error) {
    char *staging = allocate_plane(film->device->base.host.memory, char, film_bytes(film));
    if (!staging) return out_of_memory(error);
    photic_status status = download_film(film, film_at(film, staging), error);
    if (status == PHOTIC_OK) {
        memcpy(film->host.planes, staging, plane_bytes(film));
        memcpy(film->host.counts, staging + plane_bytes(film), count_bytes(film));
    }
    memory_free(staging);
    return status;
}

photic_status cuda_read_film(DeviceFilm *film, photic_error *error) {
    CudaFilm *own = (CudaFilm *)film;
    if (own->is_host_current) return PHOTIC_OK;
    photic_status status = own->is_host_blank ? download_film(own, own->host, error) : download_whole(own, error);
    if (status == PHOTIC_OK) {
        own->is_host_blank = false;
        own->is_host_current = true;
    } else if (own->is_host_blank) {
        memset(own->host.planes, 0, plane_bytes(own));
        memset(own->host.counts, 0, count_bytes(own));
    }
    return status;
}
