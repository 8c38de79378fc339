/* The one table of options. Each row makes a struct field in photic.h, a key of the scene file, a line of
 * `photic --help` and a row of docs/options.md. Include photic.h, not this file.
 *
 *   X(FLAG,        name, default, help)                       bool
 *   X(INTEGER,     name, default, min, max, help)             int64_t
 *   X(NUMBER,      name, default, min, max, help)             double
 *   X(NUMBERS,     name, count, (default), min, max, help)    double[count]
 *   X(COLOR,       name, (default), min, max, help)           double[3], linear Rec.709
 *   X(SIZE,        name, (default), min, max, help)           int64_t[2], width and height
 *   X(CHOICE,      name, type, "first|second", help)          an enum; the first is the default
 *   X(SET,         name, "first|second", help)                uint32_t with a bit for each; none by default
 *   X(TEXT,        name, help)                                const char *, NULL by default
 *   X(PATH,        name, help)                                the same, naming a file
 *   X(MAP,         name, help)                                photic_texture_id, none by default
 *   X(INPUT,       name, default, min, max, help)             a NUMBER, and a MAP called name_map that multiplies it
 *   X(COLOR_INPUT, name, (default), min, max, help)           a COLOR, and a MAP called name_map that multiplies it
 *
 * A default of PHOTIC_AUTO means "not given"; the help says what happens then. A default list shorter than
 * `count` repeats its last value. Lengths are in metres and angles in degrees. */
#ifndef PHOTIC_OPTIONS_H
#define PHOTIC_OPTIONS_H

#include <math.h>

#define PHOTIC_AUTO NAN
#define PHOTIC_FAR 1e15    /* the largest coordinate or length */
#define PHOTIC_BRIGHT 1e15 /* the largest intensity */

/* clang-format off */
#define PHOTIC_ENGINE_OPTIONS(X) \
    X(CHOICE, device, photic_device, "auto|cpu|cuda", "Where to render; auto takes a GPU where one works") \
    X(INTEGER, gpu, -1, -1, 1024, "Which GPU to use, counted from 0; -1 is the first that works") \
    X(INTEGER, threads, 0, 0, 4096, "CPU threads; 0 is one for each core") \
    X(INTEGER, lanes, 0, 0, 16, "Vector width of the CPU kernels: 1, 4, 8 or 16; 0 is the widest that runs") \
    X(CHOICE, tracer, photic_tracer, "auto|embree|stream", "What traces rays on the CPU: embree starts sooner, and stream is faster where it runs") \
    X(FLAG, spatial_splits, false, "Build the BVH with spatial splits: a slower start, and faster rays among long thin triangles") \
    X(NUMBER, memory_budget, 0, 0, 1e9, "MiB of memory that the job may use; a picture too large for it renders in tiles. 0 is no limit") \
    X(NUMBER, texture_budget, 0, 0, 1e9, "MiB for material textures; the largest are halved until all fit. 0 is no limit")

#define PHOTIC_OUTPUT_NAMES "depth|position|normal|coverage|albedo|roughness|diffuse_albedo|specular_albedo|diffuse_color|" \
                            "specular_color|shadow|id|motion|raw_depth|raw_normal|raw_camera_normal|mask|light_groups|cryptomatte"

#define PHOTIC_RENDER_OPTIONS(X) \
    X(SIZE, size, (1280, 720), 1, 32768, "Width and height in pixels") \
    X(INTEGER, samples, 0, 0, 4294967295, "Samples per pixel. Alone, every pixel gets just so many; with time or noise_threshold, at most so many") \
    X(NUMBER, noise_threshold, 0, 0, 10, "Stop at this relative error. With no samples, time or threshold: 0.06, or 512 samples") \
    X(NUMBER, time, 0, 0, 1e9, "Seconds of sampling; 0 is no limit") \
    X(NUMBER, timeout, 0, 0, 1e9, "Fail if sampling has not ended after this many seconds; 0 is no limit") \
    X(NUMBER, ray_budget, 0, 0, 1e19, "Fail if sampling has not ended after this many rays; 0 is no limit") \
    X(INTEGER, bounces, 32, 0, 4096, "Scattering events on a path; 1 is direct light only") \
    X(INTEGER, seed, 0, 0, 4294967295, "Another seed gives other noise") \
    X(CHOICE, sampler, photic_sampler, "sobol|zsobol|random", "Owen-scrambled Sobol, the same spread over pixels as blue noise, or white noise") \
    X(INTEGER, sequence_offset, 0, 0, 4294967295, "Index of the first sample; disjoint ranges give independent images") \
    X(CHOICE, filter, photic_filter, "gaussian|box|tent", "Pixel filter; box is one pixel wide") \
    X(SET, aov, PHOTIC_OUTPUT_NAMES, "Surface outputs, such as depth,normal,id: layers of an EXR, or files beside the picture") \
    X(INTEGER, aov_samples, 0, 0, 65536, "Samples per pixel of the surface outputs; 0 suits each to the picture's") \
    X(NUMBER, aov_scale, 1, 1, 4, "Enlarges the surface outputs; the value of upscale gives them the display image's size") \
    X(NUMBER, aov_alpha_threshold, 0.5, 0, 1, "The least opacity that stops the ray through a pixel's centre") \
    X(FLAG, plain, false, "Plain path tracing, as a reference: no caustics, guiding or adaptive sampling") \
    X(NUMBER, clamp, 0, 0, PHOTIC_BRIGHT, "If above 0, the most radiance that one sample may have. It trades fireflies for a darker picture") \
    X(NUMBER, roughening, 0, 0, 1, "Least roughness of what a path meets after a rough bounce. It trades noise for blurred caustics") \
    X(INTEGER, light_candidates, 0, 0, 16, "Light samples from which each shadow ray is picked; 0 chooses by the scene") \
    X(CHOICE, caustics, photic_caustics, "auto|on|off", "Which lights send photons, for measuring: the small and bright ones, all, or none") \
    X(INTEGER, wavelengths, 3, 1, 3, "Wavelengths that a path follows from its first dispersive surface: 3 or 1") \
    X(INTEGER, bevel_samples, 4, 1, 32, "Probe rays for each hit on a bevelled material") \
    X(CHOICE, partial_opacity, photic_partial_opacity, "sample|blend", "Whether a camera ray picks one partly opaque layer, or shades them all")

#define PHOTIC_DISPLAY_OPTIONS(X) \
    X(CHOICE, denoise, photic_denoiser, "auto|none|oidn|jnlm", "Open Image Denoise, or the faster and plainer joint non-local means; auto is none for float images, else oidn where it loads") \
    X(CHOICE, denoise_quality, photic_denoise_quality, "auto|high|balanced|fast", "OIDN's network; high also cleans the guides first, and auto takes it after a long render") \
    X(INTEGER, denoise_memory, 1024, 64, 1000000, "MiB that OIDN aims to stay within, by working in tiles") \
    X(PATH, denoise_weights, "An OIDN network (.tza) for HDR colour with albedo and normal, in place of the built-in one") \
    X(CHOICE, tone_map, photic_tone_map, "neutral|agx|none|aces|cineon|reinhard", "Tone curve; neutral is Khronos PBR Neutral, and none only encodes") \
    X(NUMBER, exposure, PHOTIC_AUTO, -64, 64, "Stops by which a display image is brightened; by default measured under a sky or a model's own lamps, else 0") \
    X(NUMBER, contrast, 1, 0.25, 4, "Multiplies the stops between each value and middle grey") \
    X(NUMBER, saturation, 1, 0, 4, "0 is grey") \
    X(NUMBER, temperature, 0, -1, 1, "White balance, from cooler to warmer") \
    X(NUMBER, tint, 0, -1, 1, "White balance, from green to magenta") \
    X(NUMBER, vignette, 0, 0, 1, "The share of light that the corners lose") \
    X(NUMBER, bloom, 0, 0, 10, "Strength of the glow around highlights") \
    X(NUMBER, bloom_threshold, 1, 0, 1e6, "Exposed brightness above which light glows") \
    X(NUMBER, bloom_radius, 0.1, 0.001, 1, "Reach of the glow, in picture heights") \
    X(NUMBER, upscale, 1, 1, 4, "Enlarges a display image by this factor, keeping edges sharp") \
    X(FLAG, upscale_detail, true, "Restore textures and edges in upscaling, from albedo and normals traced at the larger size") \
    X(FLAG, dither, true, "Hide banding in 8-bit images; a backdrop colour stays flat") \
    X(INTEGER, bits, 0, 0, 32, "Bits per channel: 8 or 16 in PNG, 32 or 16 in EXR; 0 is the first of each") \
    X(NUMBER, hdr_peak, PHOTIC_AUTO, 203, 10000, "If given, a PNG is HDR (BT.2100 PQ), with white at 203 cd/m² and highlights up to this") \
    X(INTEGER, quality, 92, 1, 100, "JPEG and WebP quality; WebP is lossless at 100")

#define PHOTIC_PLACEMENT_OPTIONS(X) \
    X(NUMBERS, position, 3, (0), -PHOTIC_FAR, PHOTIC_FAR, "Translation, applied last") \
    X(NUMBERS, rotation, 3, (0), -1e6, 1e6, "Rotation about X, then Y, then Z") \
    X(NUMBERS, scale, 3, (1), -PHOTIC_FAR, PHOTIC_FAR, "Scale, applied first: one number or three")

#define PHOTIC_MODEL_OPTIONS(X) \
    X(PATH, file, "The model file") \
    PHOTIC_PLACEMENT_OPTIONS(X) \
    X(TEXT, variant, "Name of a glTF material variant") \
    X(TEXT, variants, "glTF variants to load as well, with commas between them, or all; the command line renders each") \
    X(TEXT, scene, "Name or number of a glTF scene; by default the file's own choice") \
    X(TEXT, animation, "Name or number of a glTF animation; by default all that do not compete for a node") \
    X(NUMBER, animation_time, PHOTIC_AUTO, -1e9, 1e9, "Seconds into the animation; by default the model is at rest, or at 0 if an animation or shutter is given") \
    X(NUMBER, shutter, 0, 0, 1e9, "Seconds for which the shutter stays open from animation_time, for motion blur") \
    X(CHOICE, up, photic_up_axis, "auto|x|y|z|-x|-y|-z", "The model's axis that points up; auto is what its format says, z for STL, and y for OBJ and PLY") \
    X(NUMBER, crease_angle, 30, 0, 180, "Where an OBJ, PLY, STL, 3MF or FBX mesh has no normals, edges that bend by less are shaded smooth") \
    X(PATH, allow_folder, "A folder from which the model may read files, besides its own")

#define PHOTIC_OBJECT_OPTIONS(X) \
    X(TEXT, name, "A name by which the camera can focus on it") \
    PHOTIC_PLACEMENT_OPTIONS(X) \
    X(COLOR, color, (1), 0, 1, "Multiplies the base colour of this instance") \
    X(FLAG, shadow_catcher, false, "Show the backdrop in its place, with the shadows and bounce light that it receives")

#define PHOTIC_SHAPE_OPTIONS(X) \
    X(CHOICE, type, photic_shape_type, "sphere|cube|plane|cyclorama", "A sphere or cube from -1 to 1, a plane from -1 to 1 in XZ facing +Y, or that plane curving up into a wall at -Z")

#define PHOTIC_TEXTURE_OPTIONS(X) \
    X(PATH, file, "The image file") \
    X(CHOICE, channel, photic_channel, "r|g|b|a", "The channel that an input of one number reads") \
    X(CHOICE, encoding, photic_encoding, "auto|srgb|linear", "How RGB is stored; auto is srgb for 8-bit and 16-bit images on colour inputs") \
    X(NUMBERS, range, 2, (0, 1), -1e6, 1e6, "The values that texels of 0 and 1 stand for") \
    X(INTEGER, uv_set, 0, 0, 1, "Which of the mesh's two sets of texture coordinates to use") \
    X(NUMBERS, scale, 2, (1), -1e9, 1e9, "Scale of the coordinates, applied first") \
    X(NUMBER, rotation, 0, -1e6, 1e6, "Rotation of the coordinates, as in KHR_texture_transform") \
    X(NUMBERS, offset, 2, (0), -1e9, 1e9, "Offset of the coordinates, applied last") \
    X(CHOICE, wrap_u, photic_wrap, "repeat|clamp|mirror", "What lies left and right of the image") \
    X(CHOICE, wrap_v, photic_wrap, "repeat|clamp|mirror", "What lies above and below the image") \
    X(FLAG, nearest, false, "Take the nearest texel instead of blending four")

#define PHOTIC_MATERIAL_OPTIONS(X) \
    X(TEXT, name, "A name by which a scene file can override it") \
    X(TEXT, group, "The light group of its emission") \
    X(INPUT, base_weight, 1, 0, 1, "Scales the diffuse and the metal colour") \
    X(COLOR_INPUT, base_color, (0.8), 0, 1, "Diffuse colour, and a metal's colour head on") \
    X(INPUT, base_diffuse_roughness, 0, 0, 1, "0 is Lambertian; 1 looks flat and dusty") \
    X(INPUT, base_metalness, 0, 0, 1, "Blends from dielectric to metal") \
    X(INPUT, specular_weight, 1, 0, 100, "Scales the reflectivity") \
    X(COLOR_INPUT, specular_color, (1), 0, 1e4, "Tints a dielectric's reflection, and a metal's near grazing") \
    X(INPUT, specular_roughness, 0.3, 0, 1, "0 is a mirror finish") \
    X(INPUT, specular_roughness_anisotropy, 0, 0, 1, "Stretches highlights along the tangent") \
    X(INPUT, specular_rotation, 0, -1e6, 1e6, "Turns that tangent counter-clockwise") \
    X(INPUT, specular_ior, 1.5, 0.1, 100, "Index of refraction") \
    X(INPUT, transmission_weight, 0, 0, 1, "Blends from opaque to glass") \
    X(COLOR_INPUT, transmission_color, (1), 0, 1, "What white light becomes after transmission_depth, or at each surface if that is 0") \
    X(INPUT, transmission_depth, 0, 0, PHOTIC_FAR, "Distance at which transmission_color is reached") \
    X(COLOR_INPUT, transmission_scatter, (0), 0, 1, "Scattering inside, per transmission_depth") \
    X(INPUT, transmission_scatter_anisotropy, 0, -1, 1, "Positive scatters forward") \
    X(INPUT, transmission_dispersion_scale, 0, 0, 100, "Amount of dispersion; divides the Abbe number") \
    X(INPUT, transmission_dispersion_abbe_number, 20, 1, 1000, "Lower numbers spread colours further") \
    X(INPUT, subsurface_weight, 0, 0, 1, "Blends from diffuse to subsurface scattering") \
    X(COLOR_INPUT, subsurface_color, (0.8), 0, 1, "The colour that a thick piece shows") \
    X(INPUT, subsurface_radius, 1, 0, PHOTIC_FAR, "Mean free path") \
    X(COLOR_INPUT, subsurface_radius_scale, (1, 0.5, 0.25), 0, 1, "Multiplies the radius for each channel") \
    X(INPUT, subsurface_scatter_anisotropy, 0, -1, 1, "Positive scatters forward; on a thin wall 1 transmits everything") \
    X(INPUT, coat_weight, 0, 0, 1, "Coverage of the clear coat") \
    X(COLOR_INPUT, coat_color, (1), 0, 1, "Tint of what lies under the coat, seen head on") \
    X(INPUT, coat_roughness, 0, 0, 1, "Roughness of the coat") \
    X(INPUT, coat_roughness_anisotropy, 0, 0, 1, "Stretches the coat's highlights along its tangent") \
    X(INPUT, coat_rotation, 0, -1e6, 1e6, "Turns that tangent counter-clockwise") \
    X(INPUT, coat_ior, 1.6, 1, 100, "Index of refraction of the coat") \
    X(INPUT, coat_darkening, 1, 0, 1, "1 keeps the darkening by reflections inside the coat; 0 cancels it") \
    X(INPUT, fuzz_weight, 0, 0, 1, "Coverage of the fuzz") \
    X(COLOR_INPUT, fuzz_color, (1), 0, 1, "Colour of the fibres") \
    X(INPUT, fuzz_roughness, 0.5, 0, 1, "Low is a sheen at the rim; high is dust") \
    X(INPUT, thin_film_weight, 0, 0, 1, "Coverage of the iridescent film") \
    X(INPUT, thin_film_thickness, 0.5, 0, 100, "In micrometres; its map's range gives a range of thickness") \
    X(INPUT, thin_film_ior, 1.4, 1, 100, "Index of refraction of the film") \
    X(INPUT, emission_luminance, 0, 0, PHOTIC_BRIGHT, "In cd/m², before coat and fuzz dim it") \
    X(COLOR_INPUT, emission_color, (1), 0, PHOTIC_BRIGHT, "Multiplies the emission") \
    X(CHOICE, emission_sides, photic_sides, "front|both", "Emit on the side that the winding faces, or on both") \
    X(INPUT, geometry_opacity, 1, 0, 1, "The share of rays that meet the surface at all") \
    X(NUMBER, geometry_opacity_cutoff, PHOTIC_AUTO, 0, 1e6, "If given, opacity becomes 1 from this value up and 0 below it") \
    X(FLAG, geometry_thin_walled, false, "A sheet with no inside: light passes unbent") \
    X(MAP, geometry_normal_map, "Tangent-space normals, green up") \
    X(NUMBER, geometry_normal_scale, 1, -1e3, 1e3, "Scales X and Y of those normals") \
    X(MAP, geometry_coat_normal_map, "Tangent-space normals of the coat, which otherwise follows the mesh") \
    X(NUMBER, geometry_coat_normal_scale, 1, -1e3, 1e3, "Scales X and Y of the coat's normals") \
    X(MAP, geometry_tangent_map, "Direction of the anisotropy in red and green") \
    X(MAP, geometry_coat_tangent_map, "Direction of the coat's anisotropy in red and green") \
    X(CHOICE, visible_sides, photic_visible_sides, "both|front", "With front, camera rays pass through the back unless the material bounds a volume") \
    X(FLAG, vertex_alpha, true, "Multiply the opacity by the alpha of the vertex colours") \
    X(FLAG, unlit, false, "Show the base colour as it is, and light nothing") \
    X(NUMBER, bevel_radius, 0, 0, PHOTIC_FAR, "Shade sharp edges as if rounded by this radius") \
    X(MAP, displacement_map, "Heights that move the surface along its normals") \
    X(NUMBER, displacement_height, 0.01, -PHOTIC_FAR, PHOTIC_FAR, "How far a height of 1 moves the surface, in the mesh's own units") \
    X(INTEGER, displacement_triangles, 1000000, 1, 200000000, "Most triangles that a mesh is divided into to follow the map's texels") \
    X(CHOICE, conventions, photic_conventions, "openpbr|gltf", "Whose formulas apply where the two differ: specular, anisotropy, transmission tint, coat and sheen")

#define PHOTIC_LIGHT_OPTIONS(X) \
    X(CHOICE, type, photic_light_type, "rect|directional|sphere|spot|ambient", "The kind of lamp; a sphere of radius 0 is a point") \
    X(COLOR, color, (1), 0, PHOTIC_BRIGHT, "Multiplies the intensity") \
    X(NUMBER, temperature, PHOTIC_AUTO, 1000, 40000, "If given, the colour of a black body at this many kelvin multiplies it too, at the same luminance") \
    X(TEXT, group, "A name under which the output light_groups keeps its light apart") \
    X(NUMBER, intensity, 1, 0, PHOTIC_BRIGHT, "cd/m² for rect and ambient, lux for directional, candela for sphere and spot") \
    X(NUMBERS, position, 3, (0, 1, 0), -PHOTIC_FAR, PHOTIC_FAR, "Where it is") \
    X(NUMBERS, target, 3, (0), -PHOTIC_FAR, PHOTIC_FAR, "A point that it shines at") \
    X(NUMBERS, up, 3, (0, 1, 0), -PHOTIC_FAR, PHOTIC_FAR, "Turns it about its axis; -Z takes over where the aim is along it") \
    X(NUMBERS, size, 2, (1), 0, PHOTIC_FAR, "Width and height of a rect") \
    X(NUMBER, radius, 0, 0, PHOTIC_FAR, "Radius of a sphere or spot") \
    X(NUMBER, range, 0, 0, PHOTIC_FAR, "Distance past which a sphere or spot gives nothing, as in glTF; 0 is no limit") \
    X(NUMBER, angular_diameter, 0, 0, 180, "Apparent size of a directional light") \
    X(NUMBER, inner_angle, 0, 0, 180, "From a spot's axis to where it starts to fade") \
    X(NUMBER, outer_angle, 45, 0, 180, "From a spot's axis to where it ends") \
    X(PATH, ies, "An IES profile in place of a spot's cone; its nadir is the axis, and intensity multiplies its candela")

#define PHOTIC_ENVIRONMENT_OPTIONS(X) \
    X(CHOICE, type, photic_environment_type, "auto|studio|sky", "auto is the file or the colour; with neither, the studio if there are no lamps, else black. studio turns a model's own lamps off") \
    X(PATH, file, "An equirectangular image: top row +Y, centre +X") \
    X(COLOR, color, (PHOTIC_AUTO), 0, PHOTIC_BRIGHT, "Radiance from every direction, or a tint of the image") \
    X(NUMBER, intensity, 1, 0, PHOTIC_BRIGHT, "Multiplies the radiance") \
    X(TEXT, group, "Its light group, which takes in the sky's sun") \
    X(NUMBER, rotation, 0, -1e6, 1e6, "Rotation about +Y") \
    X(NUMBER, sun_elevation, 35, -90, 90, "The sky's sun above the horizon") \
    X(NUMBER, sun_azimuth, 135, -1e6, 1e6, "The sky's sun, clockwise from north") \
    X(NUMBER, turbidity, 2, 1, 20, "Haze of the sky: 1 is pure air, 2 is clear, 6 is hazy") \
    X(TEXT, time, "A moment such as 2027-06-21T15:30+02:00; with latitude and longitude it places the sun") \
    X(NUMBER, latitude, 0, -90, 90, "Degrees north") \
    X(NUMBER, longitude, 0, -180, 180, "Degrees east") \
    X(NUMBER, north, 0, -1e6, 1e6, "Where north lies, clockwise from -Z as seen from above") \
    X(COLOR, ground_color, (0.2), 0, 1, "Albedo of the land below the sky's horizon")

#define PHOTIC_BACKDROP_OPTIONS(X) \
    X(CHOICE, type, photic_backdrop_type, "auto|environment|ground|transparent", "auto is the file or the colour; with neither, white in the studio, else the environment. ground projects the environment on a floor") \
    X(PATH, file, "An image that fills the frame") \
    X(COLOR, color, (PHOTIC_AUTO), 0, PHOTIC_BRIGHT, "A plain colour, which no tone map changes") \
    X(NUMBER, blur, 0, 0, 90, "Angle by which the environment is blurred where it is the backdrop") \
    X(NUMBER, ground_height, 1.6, 1e-9, PHOTIC_FAR, "How high above the ground the environment was photographed") \
    X(NUMBER, ground_radius, 50, 1e-9, PHOTIC_FAR, "Radius of the projected ground") \
    X(NUMBER, glass_alpha, 0, 0, 1, "Least alpha of glass: that share shows the environment, not the backdrop") \
    X(FLAG, floor, false, "Put a shadow catcher under the scene") \
    X(COLOR, shadow_color, (0), 0, 1, "Colour of a full shadow on a shadow catcher") \
    X(NUMBER, shadow_strength, 1, 0, 1, "Opacity of a full shadow on a shadow catcher")

#define PHOTIC_CAMERA_OPTIONS(X) \
    X(TEXT, name, "A camera of the model, or auto to frame everything. With no name, position, orbit or pose: the model's first camera, else auto") \
    X(CHOICE, projection, photic_projection, "perspective|orthographic|equirectangular", "How directions map to pixels") \
    X(NUMBERS, position, 3, (PHOTIC_AUTO), -PHOTIC_FAR, PHOTIC_FAR, "Where it is; by default far enough to frame everything") \
    X(NUMBERS, target, 3, (PHOTIC_AUTO), -PHOTIC_FAR, PHOTIC_FAR, "A point that it looks at; by default the middle of the scene") \
    X(NUMBERS, up, 3, (0, 1, 0), -PHOTIC_FAR, PHOTIC_FAR, "What is up in the picture; -Z takes over where the aim is along it") \
    X(NUMBERS, orbit, 2, (PHOTIC_AUTO), -1e6, 1e6, "Azimuth from +Z towards +X, and elevation, of automatic framing; by default 35 and 20") \
    X(NUMBER, fov_y, PHOTIC_AUTO, 1e-6, 179.9, "Vertical field of view; by default the model camera's, else 30") \
    X(NUMBER, height, PHOTIC_AUTO, 1e-15, PHOTIC_FAR, "Full height of an orthographic view; by default enough to frame everything") \
    X(NUMBERS, shift, 2, (0), -100, 100, "Lens shift right and up, in picture heights") \
    X(NUMBER, f_stop, PHOTIC_AUTO, 0.01, 1e6, "If given, turns depth of field on") \
    X(NUMBER, focus_distance, PHOTIC_AUTO, 1e-15, PHOTIC_FAR, "Distance of the sharp plane; by default that of the target if one is given, else of what the middle of the picture shows") \
    X(TEXT, focus_object, "Focus on the object of this name") \
    X(NUMBERS, focus_pixel, 2, (PHOTIC_AUTO), 0, 32768, "Focus on what this pixel shows, counted from the top left") \
    X(NUMBER, sensor_height, 0.024, 1e-6, 10, "In metres; with the field of view it gives the focal length") \
    X(NUMBER, metres_per_unit, 1, 1e-15, PHOTIC_FAR, "Size of a scene unit, for the lens") \
    X(NUMBERS, intrinsics, 4, (PHOTIC_AUTO), -1e9, 1e9, "OpenCV's fx, fy, cx and cy in pixels, in place of fov_y and shift") \
    X(NUMBERS, pose, 12, (PHOTIC_AUTO), -PHOTIC_FAR, PHOTIC_FAR, "OpenCV's world-to-camera matrix [R|t] by rows, in place of position, target and up")

#define PHOTIC_VOLUME_OPTIONS(X) \
    X(NUMBERS, min, 3, (PHOTIC_AUTO), -PHOTIC_FAR, PHOTIC_FAR, "Lower corner of the box; by default a grid file has its own, and any other box runs from -1 to 1") \
    X(NUMBERS, max, 3, (PHOTIC_AUTO), -PHOTIC_FAR, PHOTIC_FAR, "Upper corner of the box") \
    PHOTIC_PLACEMENT_OPTIONS(X) \
    X(NUMBER, extinction, 1, 0, 1e9, "Per metre, where the density is 1") \
    X(COLOR, albedo, (0.9), 0, 1, "The share of the extinction that is scattering") \
    X(NUMBER, anisotropy, 0, -0.999, 0.999, "Henyey-Greenstein's g; positive scatters forward") \
    X(PATH, file, "An OpenVDB file of densities") \
    X(TEXT, grid, "Which grid of that file; by default density, or the only one")

#define PHOTIC_SECTION_OPTIONS(X) \
    X(NUMBERS, position, 3, (0), -PHOTIC_FAR, PHOTIC_FAR, "A point of the plane") \
    X(NUMBERS, normal, 3, (0, 0, 1), -PHOTIC_FAR, PHOTIC_FAR, "Points to the side that is cut away") \
    X(FLAG, cap, true, "Close the cut through solids") \
    X(COLOR, cap_color, (PHOTIC_AUTO), 0, 1, "A matte colour for the caps; by default each solid's own material")

#define PHOTIC_LOOP_OPTIONS(X) \
    X(NUMBER, frame_time, 0.04, 0.001, 10, "Seconds that one picture should take; the preview's resolution adapts to it") \
    X(NUMBER, idle_time, 0.15, 0, 1e3, "Seconds without an edit after which the final render starts") \
    X(INTEGER, preview_divisor, 6, 1, 64, "The most that the preview's width and height are divided by") \
    X(FLAG, preview_upscale, true, "Enlarge previews to the final picture's size; without it the application does") \
    X(INTEGER, preview_bounces, 3, 0, 4096, "Bounces of the preview, unless the final render has fewer")
/* clang-format on */

/* Turns a row into its struct fields. */
#define PHOTIC_FIELD(kind, ...) PHOTIC_FIELD_##kind(__VA_ARGS__)
#define PHOTIC_FIELD_FLAG(name, ...) bool name;
#define PHOTIC_FIELD_INTEGER(name, ...) int64_t name;
#define PHOTIC_FIELD_NUMBER(name, ...) double name;
#define PHOTIC_FIELD_NUMBERS(name, count, ...) double name[count];
#define PHOTIC_FIELD_COLOR(name, ...) double name[3];
#define PHOTIC_FIELD_SIZE(name, ...) int64_t name[2];
#define PHOTIC_FIELD_CHOICE(name, type, ...) type name;
#define PHOTIC_FIELD_SET(name, ...) uint32_t name;
#define PHOTIC_FIELD_TEXT(name, ...) const char *name;
#define PHOTIC_FIELD_PATH(name, ...) const char *name;
#define PHOTIC_FIELD_MAP(name, ...) photic_texture_id name;
#define PHOTIC_FIELD_INPUT(name, ...) PHOTIC_FIELD_NUMBER(name, ) PHOTIC_FIELD_MAP(name##_map, )
#define PHOTIC_FIELD_COLOR_INPUT(name, ...) PHOTIC_FIELD_COLOR(name, ) PHOTIC_FIELD_MAP(name##_map, )

/* Every table, as X(its name in structs and scene files, its name in constants). */
#define PHOTIC_GROUPS(X)        \
    X(engine, ENGINE)           \
    X(render, RENDER)           \
    X(display, DISPLAY)         \
    X(model, MODEL)             \
    X(object, OBJECT)           \
    X(shape, SHAPE)             \
    X(texture, TEXTURE)         \
    X(material, MATERIAL)       \
    X(light, LIGHT)             \
    X(environment, ENVIRONMENT) \
    X(backdrop, BACKDROP)       \
    X(camera, CAMERA)           \
    X(volume, VOLUME)           \
    X(section, SECTION)         \
    X(loop, LOOP)

#endif
