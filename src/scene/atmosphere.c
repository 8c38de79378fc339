#include "scene/atmosphere.h"

#include "base/parallel.h"
#include "base/spectrum.h"
#include "scene/blackbody.h"

enum { BANDS = 12, FIRST_BAND_START = 400, BAND_WIDTH = 25 };
enum { HEIGHTS = 32, SLANTS = 64, GLOW_HEIGHTS = 12, GLOW_ANGLES = 23, STEPS = 32 };

/* Lengths are in kilometres. */
static const double EARTH_RADIUS = 6371, AIR_DEPTH = 100, EYE_HEIGHT = 0.02;
static const double AIR_SCALE_HEIGHT = 8, HAZE_SCALE_HEIGHT = 1.5, OZONE_HEIGHT = 25, OZONE_SPREAD = 15;
static const double HAZE_ALBEDO = 0.93, SUN_KELVIN = 5900, SUN_LUX = 130000;
static const double GLOW_ANGLE_STEP =
    M_PI / 180; /* along a line of sight, the sun's elevation changes by 10° at most */

/* The Chappuis band's cross-section in units of 1e-21 cm², and 300 Dobson units in those of 1e21 / cm². */
static const double OZONE_CROSS_SECTIONS[BANDS] = {0.03, 0.13, 0.4, 0.83, 1.6, 2.85, 4.2, 4.5, 4.6, 3.0, 1.95, 1.15};
static const double OZONE_COLUMN = 0.00807;

typedef struct Spectrum {
    float bands[BANDS];
} Spectrum;

struct Atmosphere {
    double sun_elevation, ground_albedo;
    Spectrum air, haze, ozone; /* extinction where each is densest */
    Vector sun_rgb[BANDS];     /* lux in each band above the air */
    Spectrum transmittance[HEIGHTS][SLANTS];
    Spectrum glow[GLOW_HEIGHTS][GLOW_ANGLES]; /* mean radiance of the scattered light, for a sun of irradiance 1 */
};

static inline void add_scaled(Spectrum *restrict sum, const Spectrum *restrict term, float scale) {
    for (int i = 0; i < BANDS; i++) sum->bands[i] += scale * term->bands[i];
}

static inline void add_product(Spectrum *restrict sum, const Spectrum *restrict a, const Spectrum *restrict b) {
    for (int i = 0; i < BANDS; i++) sum->bands[i] += a->bands[i] * b->bands[i];
}

static Vector to_rgb(const Atmosphere *atmosphere, const Spectrum *spectrum) {
    Vector rgb = {0, 0, 0};
    for (int i = 0; i < BANDS; i++) rgb = vector_add(rgb, vector_scale(atmosphere->sun_rgb[i], spectrum->bands[i]));
    return rgb;
}

/* Bilinear, with coordinates from 0 to 1. */
static inline Spectrum look_up(const Spectrum *table, int rows, int columns, double v, double u) {
    float y = (float)(lesser(greater(0, v), 0.99999) * (rows - 1));
    float x = (float)(lesser(greater(0, u), 0.99999) * (columns - 1));
    const Spectrum *corner = table + (ptrdiff_t)y * columns + (int)x;
    y -= (float)(int)y;
    x -= (float)(int)x;
    Spectrum sum = {{0}};
    add_scaled(&sum, corner, (1 - x) * (1 - y));
    add_scaled(&sum, corner + 1, x * (1 - y));
    add_scaled(&sum, corner + columns, (1 - x) * y);
    add_scaled(&sum, corner + columns + 1, x * y);
    return sum;
}

/* ---- Lines of sight ---- */

/* The tables crowd towards the ground and the horizon, where things change fastest. */
static double height_of_row(size_t row, int rows) { return AIR_DEPTH * pow((double)row / (rows - 1), 2); }
static double horizon_cosine(double height) {
    return -sqrt(height * (2 * EARTH_RADIUS + height)) / (EARTH_RADIUS + height);
}

typedef struct Step {
    double rise, run; /* the local vertical, along that of the start and along the line's heading */
    double row, horizon;
    Spectrum by_air, by_haze; /* the share of light that scatters here and reaches the start */
} Step;

typedef struct Line {
    Step steps[STEPS];
    Spectrum transmittance;
    bool ends_on_ground;
} Line;

static void attenuate(const Atmosphere *atmosphere, double height, double length, Step *step, Spectrum *transmittance) {
    float air = (float)(length * exp(-height / AIR_SCALE_HEIGHT)),
          haze = (float)(length * exp(-height / HAZE_SCALE_HEIGHT));
    float ozone = (float)(length * greater(0, 1 - fabs(height - OZONE_HEIGHT) / OZONE_SPREAD));
    for (int i = 0; i < BANDS; i++) {
        float of_air = air * atmosphere->air.bands[i], of_haze = haze * atmosphere->haze.bands[i];
        float depth = of_air + of_haze + ozone * atmosphere->ozone.bands[i], passed = expf(-depth);
        float share = transmittance->bands[i] * (depth > 1e-3f ? (1 - passed) / depth : 1);
        step->by_air.bands[i] = share * of_air;
        step->by_haze.bands[i] = share * of_haze * (float)HAZE_ALBEDO;
        /* Stopping short of the denormal numbers keeps the arithmetic fast. */
        transmittance->bands[i] = passed * transmittance->bands[i] > 1e-15f ? passed * transmittance->bands[i] : 0;
    }
}

/* `cosine` is that of the line's angle from the zenith. */
static void trace(const Atmosphere *atmosphere, double height, double cosine, Line *line) {
    line->ends_on_ground = cosine < horizon_cosine(height);
    double radius = EARTH_RADIUS + height, sine = sqrt(1 - cosine * cosine);
    double end_radius = EARTH_RADIUS + (line->ends_on_ground ? 0 : AIR_DEPTH);
    double half_chord = sqrt(greater(0, end_radius * end_radius - radius * radius * sine * sine));
    double length = greater(0, -radius * cosine + (line->ends_on_ground ? -half_chord : half_chord));
    for (int i = 0; i < BANDS; i++) line->transmittance.bands[i] = 1;
    for (int i = 0; i < STEPS; i++) {
        /* Steps are shortest at the lower end. */
        double from = (double)i / STEPS, to = (i + 1.0) / STEPS;
        from = length * from * (line->ends_on_ground ? 2 - from : from);
        to = length * to * (line->ends_on_ground ? 2 - to : to);
        double up = radius + cosine * (from + to) / 2, along = sine * (from + to) / 2;
        double here = sqrt(up * up + along * along), altitude = greater(0, here - EARTH_RADIUS);
        Step *step = &line->steps[i];
        step->rise = up / here;
        step->run = along / here;
        step->row = sqrt(altitude / AIR_DEPTH);
        step->horizon = horizon_cosine(altitude);
        attenuate(atmosphere, altitude, to - from, step, &line->transmittance);
    }
}

static void fill_transmittance(void *context, size_t row, int worker) {
    (void)worker;
    Atmosphere *atmosphere = context;
    double height = height_of_row(row, HEIGHTS), horizon = horizon_cosine(height);
    for (int slant = 0; slant < SLANTS; slant++) {
        Line line;
        trace(atmosphere, height, lesser(1, horizon + (1 - horizon) * pow(slant / (SLANTS - 1.0), 2)), &line);
        atmosphere->transmittance[row][slant] = line.transmittance;
    }
}

static inline Spectrum sunlight_at(const Atmosphere *atmosphere, const Step *step, double sun_cosine) {
    if (sun_cosine < step->horizon) return (Spectrum){{0}};
    return look_up(atmosphere->transmittance[0], HEIGHTS, SLANTS, step->row,
                   sqrt((sun_cosine - step->horizon) / (1 - step->horizon)));
}

/* ---- Multiple scattering ---- */

/* Adds the line's once-scattered light, with an isotropic phase function, for a sun at `rise` and `run`. */
static void add_first_order(const Atmosphere *atmosphere, const Line *line, double rise, double run, float weight,
                            Spectrum *sum) {
    Spectrum scattered = {{0}}, sunlight = {{0}};
    double sun_cosine = 0;
    for (const Step *step = line->steps; step < line->steps + STEPS; step++) {
        sun_cosine = step->rise * rise + step->run * run;
        sunlight = sunlight_at(atmosphere, step, sun_cosine);
        add_product(&scattered, &sunlight, &step->by_air);
        add_product(&scattered, &sunlight, &step->by_haze);
    }
    add_scaled(sum, &scattered, weight / (float)(4 * M_PI));
    if (!line->ends_on_ground || sun_cosine <= 0) return;
    Spectrum reflected = {{0}};
    add_product(&reflected, &sunlight, &line->transmittance);
    add_scaled(sum, &reflected, weight * (float)(sun_cosine * atmosphere->ground_albedo / M_PI));
}

static double glow_elevation(const Atmosphere *atmosphere, double column) {
    return atmosphere->sun_elevation + (column - (GLOW_ANGLES - 1) / 2.0) * GLOW_ANGLE_STEP;
}

static void fill_glow(void *context, size_t row, int worker) {
    (void)worker;
    enum { POLAR_ANGLES = 12, AZIMUTHS = 3 };
    Atmosphere *atmosphere = context;
    Spectrum *glow = atmosphere->glow[row], returned = {{0}};
    for (int polar = 0; polar < POLAR_ANGLES; polar++) {
        /* Lines crowd towards the horizontal, where they pass through most air. */
        double t = (2 * polar + 1.0) / POLAR_ANGLES - 1;
        float weight = (float)(2 * fabs(t) / POLAR_ANGLES);
        Line line;
        trace(atmosphere, greater(EYE_HEIGHT, height_of_row(row, GLOW_HEIGHTS)), t * fabs(t), &line);
        for (const Step *step = line.steps; step < line.steps + STEPS; step++) {
            add_scaled(&returned, &step->by_air, weight);
            add_scaled(&returned, &step->by_haze, weight);
        }
        if (line.ends_on_ground)
            add_scaled(&returned, &line.transmittance, weight * (float)atmosphere->ground_albedo / 2);
        for (int i = 0; i < GLOW_ANGLES * AZIMUTHS; i++) {
            int column = i / AZIMUTHS;
            double elevation = glow_elevation(atmosphere, column), azimuth = M_PI * (i % AZIMUTHS + 0.5) / AZIMUTHS;
            add_first_order(atmosphere, &line, sin(elevation), cos(elevation) * cos(azimuth), weight / AZIMUTHS,
                            &glow[column]);
        }
    }
    /* Each further order returns the same share, so all of them sum to a geometric series. */
    for (int column = 0; column < GLOW_ANGLES; column++)
        for (int i = 0; i < BANDS; i++) glow[column].bands[i] /= 1 - returned.bands[i];
}

/* ---- The whole ---- */

/* Turbidity is the optical depth of air and haze over that of air alone, at 550 nm. */
static void fill_bands(Atmosphere *atmosphere, double turbidity) {
    const double air_depth = 0.0973;
    Vector white = {0, 0, 0}; /* the sun above the air, so that noon looks neutral as it does to the eye */
    for (int nanometres = WAVELENGTH_MIN; nanometres < WAVELENGTH_MAX; nanometres++) {
        int band = (int)lesser(greater(0, (double)(nanometres - FIRST_BAND_START) / BAND_WIDTH), BANDS - 1);
        Vector rgb =
            vector_scale(wavelength_to_rgb(nanometres + 0.5), blackbody_spectrum(SUN_KELVIN, nanometres + 0.5));
        atmosphere->sun_rgb[band] = vector_add(atmosphere->sun_rgb[band], rgb);
        white = vector_add(white, rgb);
    }
    for (int i = 0; i < BANDS; i++) {
        double relative = (FIRST_BAND_START + BAND_WIDTH * (i + 0.5)) / 550;
        Vector *rgb = &atmosphere->sun_rgb[i];
        *rgb = vector_scale((Vector){rgb->x / white.x, rgb->y / white.y, rgb->z / white.z}, SUN_LUX);
        atmosphere->air.bands[i] = (float)(air_depth * pow(relative, -4.08) / AIR_SCALE_HEIGHT);
        atmosphere->haze.bands[i] = (float)(air_depth * (turbidity - 1) * pow(relative, -1.3) / HAZE_SCALE_HEIGHT);
        atmosphere->ozone.bands[i] = (float)(OZONE_CROSS_SECTIONS[i] * OZONE_COLUMN / OZONE_SPREAD);
    }
}

Atmosphere *atmosphere_create(const Host *host, double turbidity, double ground_albedo, double sun_elevation) {
    Atmosphere *atmosphere = allocate(host->memory, Atmosphere, 1);
    if (!atmosphere) return NULL;
    atmosphere->sun_elevation = sun_elevation;
    atmosphere->ground_albedo = ground_albedo;
    fill_bands(atmosphere, turbidity);
    parallel_for(host->threads, HEIGHTS, fill_transmittance, atmosphere);
    parallel_for(host->threads, GLOW_HEIGHTS, fill_glow, atmosphere);
    return atmosphere;
}

static Skylight gather(const Atmosphere *atmosphere, const Line *line, double azimuth) {
    double rise = sin(atmosphere->sun_elevation), run = cos(atmosphere->sun_elevation) * cos(azimuth);
    Spectrum by_air = {{0}}, by_haze = {{0}}, multiple = {{0}};
    double heading = cos(azimuth) / (GLOW_ANGLE_STEP * (GLOW_ANGLES - 1));
    for (const Step *step = line->steps; step < line->steps + STEPS; step++) {
        Spectrum sunlight = sunlight_at(atmosphere, step, step->rise * rise + step->run * run);
        /* The sun stands higher by the angle that the line has travelled towards it. */
        Spectrum glow = look_up(atmosphere->glow[0], GLOW_HEIGHTS, GLOW_ANGLES, step->row, 0.5 + step->run * heading);
        add_product(&by_air, &sunlight, &step->by_air);
        add_product(&by_haze, &sunlight, &step->by_haze);
        add_product(&multiple, &glow, &step->by_air);
        add_product(&multiple, &glow, &step->by_haze);
    }
    return (Skylight){to_rgb(atmosphere, &by_air), to_rgb(atmosphere, &by_haze), to_rgb(atmosphere, &multiple)};
}

Vector atmosphere_look(const Atmosphere *atmosphere, double elevation, Skylight ring[SKYLIGHT_AZIMUTHS]) {
    Line line;
    trace(atmosphere, EYE_HEIGHT, sin(elevation), &line);
    for (int i = 0; i < SKYLIGHT_AZIMUTHS; i++) ring[i] = gather(atmosphere, &line, M_PI * i / (SKYLIGHT_AZIMUTHS - 1));
    if (!line.ends_on_ground) return (Vector){0, 0, 0};
    const float *passed = line.transmittance.bands;
    return (Vector){passed[8], passed[5], passed[2]}; /* the bands nearest to the primaries */
}

Vector atmosphere_sunlight(const Atmosphere *atmosphere) {
    Line line;
    trace(atmosphere, EYE_HEIGHT, greater(0, sin(atmosphere->sun_elevation)), &line);
    return rgb_clip(to_rgb(atmosphere, &line.transmittance));
}
