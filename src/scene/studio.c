#include "scene/studio.h"

#include "scene/camera.h"
#include "scene/equirectangular.h"

enum { WIDTH = 512, HEIGHT = 256 };

typedef struct Softbox {
    double azimuth, elevation; /* the azimuth counts from the default camera, to its right */
    double width, height;      /* in degrees */
    double radiance;
} Softbox;

static const Softbox SOFTBOXES[] = {
    {-38, 42, 50, 40, 6.0},  /* key */
    {60, 18, 36, 48, 1.9},   /* fill */
    {170, 74, 64, 40, 3.0},  /* top */
    {-128, 28, 16, 52, 3.2}, /* a rim strip on either side, which light the back too */
    {138, 30, 20, 48, 3.4},
};

static double smooth_step(double from, double to, double x) {
    double t = lesser(greater((x - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

/* A pale floor, walls that are darker so that metal has a horizon, and a brighter ceiling. */
static double room_radiance(double y) { return 0.2 + 0.3 * smooth_step(0.05, -0.4, y) + 0.35 * smooth_step(0, 0.9, y); }

/* A softbox as a rectangle one unit away: dot products with `across` and `along` are ±1 at its edges. */
typedef struct Panel {
    Vector centre, across, along;
    double least_cosine, radiance;
} Panel;

static const double EDGE_START = 0.6, EDGE_END = 1.15;

static Panel panel_of(const Softbox *box) {
    Vector centre = orbit_direction(DEFAULT_AZIMUTH + box->azimuth, box->elevation);
    Transform frame = transform_aim((Vector){0, 0, 0}, centre, (Vector){0, 1, 0});
    double half_width = tan(radians(box->width / 2)), half_height = tan(radians(box->height / 2));
    return (Panel){centre, vector_scale(transform_column(&frame, 0), 1 / half_width),
                   vector_scale(transform_column(&frame, 1), 1 / half_height),
                   cos(atan(EDGE_END * hypot(half_width, half_height))), box->radiance};
}

/* Brightest in the middle, as cloth over a lamp is, so that its reflection has a gradient. */
static double panel_radiance(const Panel *panel, Vector direction, double cosine) {
    double u = fabs(vector_dot(direction, panel->across)) / cosine,
           v = fabs(vector_dot(direction, panel->along)) / cosine;
    return panel->radiance * smooth_step(EDGE_END, EDGE_START, u) * smooth_step(EDGE_END, EDGE_START, v) *
           (1 - 0.2 * (u * u + v * v));
}

static void add_panel(const Panel *panel, const Vector *ring, double level, double y, float *row) {
    if (level * hypot(panel->centre.x, panel->centre.z) + y * panel->centre.y < panel->least_cosine) return;
    for (size_t x = 0; x < WIDTH; x++) {
        Vector direction = {level * ring[x].x, y, level * ring[x].z};
        double cosine = vector_dot(direction, panel->centre);
        if (cosine > panel->least_cosine) row[4 * x] += (float)panel_radiance(panel, direction, cosine);
    }
}

photic_status studio_image(Memory *memory, Image *image, photic_error *error) {
    enum { PANELS = sizeof SOFTBOXES / sizeof *SOFTBOXES };
    TRY(image_create(memory, WIDTH, HEIGHT, 4, PHOTIC_FLOAT, image, error));
    Panel panels[PANELS];
    Vector ring[WIDTH], facing = orbit_direction(DEFAULT_AZIMUTH, DEFAULT_ELEVATION);
    for (int i = 0; i < PANELS; i++) panels[i] = panel_of(&SOFTBOXES[i]);
    for (uint32_t x = 0; x < WIDTH; x++) ring[x] = direction_at(M_PI / 2, column_longitude(x, WIDTH));

    float *pixels = image->pixels;
    double irradiance = 0;
    for (uint32_t line = 0; line < HEIGHT; line++) {
        double level = sin(row_polar_angle(line, HEIGHT)), y = cos(row_polar_angle(line, HEIGHT)), sum = 0;
        float *row = pixels + (size_t)4 * WIDTH * line, room = (float)room_radiance(y);
        for (size_t x = 0; x < WIDTH; x++) row[4 * x] = room;
        for (int i = 0; i < PANELS; i++) add_panel(&panels[i], ring, level, y, row);
        for (size_t x = 0; x < WIDTH; x++)
            sum += row[4 * x] * greater(0, level * vector_dot(ring[x], facing) + y * facing.y);
        irradiance += sum * texel_solid_angle(line, WIDTH, HEIGHT);
    }
    float scale = (float)(M_PI / irradiance);
    for (float *texel = pixels; texel < pixels + (size_t)4 * WIDTH * HEIGHT; texel += 4) {
        texel[0] = texel[1] = texel[2] = texel[0] * scale;
        texel[3] = 1;
    }
    return PHOTIC_OK;
}
