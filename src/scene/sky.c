#include "scene/sky.h"

#include "base/parallel.h"
#include "base/spectrum.h"
#include "scene/atmosphere.h"
#include "scene/equirectangular.h"
#include "scene/sun_position.h"

enum { WIDTH = 1024, HEIGHT = 512 };

static const double SUN_DIAMETER = 0.533;
static const Vector NIGHT_GLOW = {1.8e-4, 2.2e-4, 3e-4}; /* stars and airglow, so that a night is never quite black */

/* A column of the image, by its azimuth from the sun. */
typedef struct Column {
    double cosine, blend;
    int node; /* it lies between this entry of a ring and the next */
} Column;

typedef struct Painter {
    const Atmosphere *atmosphere;
    double sun_elevation;
    Vector ground; /* radiance */
    uint32_t first_row;
    float *pixels;
    Column columns[WIDTH];
    Vector irradiance[HEIGHT]; /* what each row gives to level ground */
} Painter;

static Vector multiply(Vector a, Vector b) { return (Vector){a.x * b.x, a.y * b.y, a.z * b.z}; }

static inline Vector with_phases(const Skylight *light, double air, double haze) {
    return vector_add(light->multiple,
                      vector_add(vector_scale(light->by_air, air), vector_scale(light->by_haze, haze)));
}

static void paint_row(void *context, size_t index, int worker) {
    (void)worker;
    Painter *painter = context;
    uint32_t row = painter->first_row + (uint32_t)index;
    double elevation = M_PI / 2 - row_polar_angle(row, HEIGHT);
    Skylight ring[SKYLIGHT_AZIMUTHS];
    Vector passed = atmosphere_look(painter->atmosphere, elevation, ring), sum = {0, 0, 0};
    Vector behind = elevation > 0 ? NIGHT_GLOW : multiply(passed, painter->ground);
    double rise = sin(elevation) * sin(painter->sun_elevation), run = cos(elevation) * cos(painter->sun_elevation);
    float *texel = painter->pixels + (size_t)4 * WIDTH * row;
    for (const Column *column = painter->columns; column < painter->columns + WIDTH; column++, texel += 4) {
        double cosine = rise + run * column->cosine, air = air_phase(cosine), haze = haze_phase(cosine);
        Vector scattered = vector_add(vector_scale(with_phases(&ring[column->node], air, haze), 1 - column->blend),
                                      vector_scale(with_phases(&ring[column->node + 1], air, haze), column->blend));
        Vector radiance = vector_add(behind, rgb_clip(scattered));
        vector_store(texel, radiance);
        texel[3] = 1;
        sum = vector_add(sum, radiance);
    }
    painter->irradiance[row] = vector_scale(sum, sin(elevation) * texel_solid_angle(row, WIDTH, HEIGHT));
}

/* `longitude` is the sun's in the image. */
static void place_columns(Painter *painter, double longitude) {
    for (uint32_t x = 0; x < WIDTH; x++) {
        double cosine = cos(column_longitude(x, WIDTH) - longitude), at = acos(cosine) / M_PI * (SKYLIGHT_AZIMUTHS - 1);
        int node = (int)lesser(at, SKYLIGHT_AZIMUTHS - 2);
        painter->columns[x] = (Column){cosine, at - node, node};
    }
}

/* The sky comes first, since it lights the ground. */
static void paint(const Host *host, Painter *painter, const Sun *sun, Vector ground_albedo) {
    parallel_for(host->threads, HEIGHT / 2, paint_row, painter);
    Vector irradiance = vector_scale(sun->irradiance, greater(0, sun->direction.y));
    for (int row = 0; row < HEIGHT / 2; row++) irradiance = vector_add(irradiance, painter->irradiance[row]);
    painter->ground = vector_scale(multiply(irradiance, ground_albedo), 1 / M_PI);
    painter->first_row = HEIGHT / 2;
    parallel_for(host->threads, HEIGHT / 2, paint_row, painter);
}

static double share_above_horizon(double elevation) {
    double height = lesser(greater(elevation / (SUN_DIAMETER / 2), -1), 1);
    return greater(0, 0.5 + (height * sqrt(1 - height * height) + asin(height)) / M_PI);
}

photic_status sky_image(const Host *host, const photic_environment_options *options, Image *image, Sun *sun,
                        photic_error *error) {
    SunPosition position = {options->sun_elevation, options->sun_azimuth};
    if (options->time) TRY(sun_position(options->time, options->latitude, options->longitude, &position, error));
    double elevation = radians(position.elevation), longitude = radians(position.azimuth + options->north - 90);
    Vector ground_albedo = vector_of(options->ground_color);

    Atmosphere *atmosphere = atmosphere_create(host, options->turbidity, luminance_of(ground_albedo), elevation);
    Painter *painter = allocate(host->memory, Painter, 1);
    photic_status status = atmosphere && painter
                               ? image_create(host->memory, WIDTH, HEIGHT, 4, PHOTIC_FLOAT, image, error)
                               : out_of_memory(error);
    if (status == PHOTIC_OK) {
        *sun =
            (Sun){direction_at(M_PI / 2 - elevation, longitude),
                  vector_scale(atmosphere_sunlight(atmosphere), share_above_horizon(position.elevation)), SUN_DIAMETER};
        painter->atmosphere = atmosphere;
        painter->sun_elevation = elevation;
        painter->pixels = image->pixels;
        place_columns(painter, longitude);
        paint(host, painter, sun, ground_albedo);
    }
    memory_free(painter);
    memory_free(atmosphere);
    return status;
}
