// Drawing a large world with floats. Render space is absolute space moved so that a point near the camera,
// the render origin, is at zero. Every helper subtracts in double and narrows to float last.
// No origin ever reaches the wire or affects interest. All but ambit_origin_update are pure; any thread.
#ifndef AMBIT_RENDER_H
#define AMBIT_RENDER_H

#include <ambit/error.h>

AMBIT_BEGIN

// The render origin

typedef enum ambit_origin_mode {
    AMBIT_ORIGIN_NONE = 0,   // always zero
    AMBIT_ORIGIN_CAMERA = 1, // the camera itself
    AMBIT_ORIGIN_CELL = 2,   // the camera rounded to the nearest multiple of cell_m
} ambit_origin_mode_t;

enum { AMBIT_DEFAULT_ORIGIN_CELL_M = 1024 };

// Set the mode and zero the rest. The first three fields may be changed between updates.
typedef struct ambit_origin {
    ambit_origin_mode_t mode;
    double cell_m;         // 0 means AMBIT_DEFAULT_ORIGIN_CELL_M
    double hysteresis_m;   // how far the camera may stray on any one axis; 0 means three quarters of a cell
    ambit_vec3_t current;  // this frame's origin
    ambit_vec3_t previous; // the last frame's, for motion vectors
} ambit_origin_t;

// Call once a frame. Returns 1 if the origin changed, else 0. `shift`, which may be NULL, gets
// current - previous: subtract it from whatever you keep in render space.
// AMBIT_ENOTFINITE or AMBIT_EINVAL (a negative length, an unknown mode) change nothing.
AMBIT_API int ambit_origin_update(ambit_origin_t *origin, ambit_vec3_t camera, ambit_vec3_t *shift);

// Shapes. `origin` is an ambit_origin_t's `current` or `previous`. Float types are in render space.

typedef struct ambit_boxf {
    ambit_vec3f_t min, max;
} ambit_boxf_t;

// The points p with normal . p + d = 0.
typedef struct ambit_plane {
    ambit_vec3_t normal;
    double d;
} ambit_plane_t;

typedef struct ambit_planef {
    ambit_vec3f_t normal;
    float d;
} ambit_planef_t;

typedef struct ambit_frustum {
    ambit_plane_t planes[6];
} ambit_frustum_t;

typedef struct ambit_frustumf {
    ambit_planef_t planes[6];
} ambit_frustumf_t;

// Scales, then turns by the quaternion (x, y, z, w), then moves.
typedef struct ambit_transform {
    ambit_vec3_t position;
    float rotation[4];
    ambit_vec3f_t scale;
} ambit_transform_t;

typedef struct ambit_transformf {
    ambit_vec3f_t position;
    float rotation[4];
    ambit_vec3f_t scale;
} ambit_transformf_t;

AMBIT_API ambit_vec3f_t ambit_point_to_render(ambit_vec3_t origin, ambit_vec3_t absolute);
AMBIT_API ambit_vec3_t ambit_point_from_render(ambit_vec3_t origin, ambit_vec3f_t render);
AMBIT_API void ambit_points_to_render(ambit_vec3_t origin, const ambit_vec3_t *absolute, size_t count,
                                      ambit_vec3f_t *render);

// Rounds outwards, so that culling never drops what the absolute box holds.
AMBIT_API ambit_boxf_t ambit_box_to_render(ambit_vec3_t origin, ambit_box_t absolute);
AMBIT_API ambit_box_t ambit_box_from_render(ambit_vec3_t origin, ambit_boxf_t render);

// For clip planes: d' = d + normal . origin.
AMBIT_API ambit_planef_t ambit_plane_to_render(ambit_vec3_t origin, ambit_plane_t absolute);
AMBIT_API ambit_plane_t ambit_plane_from_render(ambit_vec3_t origin, ambit_planef_t render);
AMBIT_API ambit_frustumf_t ambit_frustum_to_render(ambit_vec3_t origin, const ambit_frustum_t *absolute);
AMBIT_API ambit_frustum_t ambit_frustum_from_render(ambit_vec3_t origin, const ambit_frustumf_t *render);

AMBIT_API ambit_transformf_t ambit_transform_to_render(ambit_vec3_t origin,
                                                       const ambit_transform_t *absolute);
AMBIT_API ambit_transform_t ambit_transform_from_render(ambit_vec3_t origin,
                                                        const ambit_transformf_t *render);

// Matrices act on column vectors and are stored by column, so a translation is m[12], m[13], m[14].
// A camera is an absolute transform that looks along its -Z; its scale is ignored.

typedef struct ambit_mat4 {
    double m[16];
} ambit_mat4_t;

typedef struct ambit_mat4f {
    float m[16];
} ambit_mat4f_t;

// For an engine that has its own world matrices in double.
AMBIT_API ambit_mat4f_t ambit_matrix_to_render(ambit_vec3_t origin, const ambit_mat4_t *absolute);
AMBIT_API ambit_mat4_t ambit_matrix_from_render(ambit_vec3_t origin, const ambit_mat4f_t *render);

// From the object's space to render space; from render space to the camera's; and on to clip space.
AMBIT_API ambit_mat4f_t ambit_world_matrix(ambit_vec3_t origin, const ambit_transform_t *object);
AMBIT_API ambit_mat4f_t ambit_view_matrix(ambit_vec3_t origin, const ambit_transform_t *camera);
AMBIT_API ambit_mat4f_t ambit_view_projection_matrix(ambit_vec3_t origin, const ambit_transform_t *camera,
                                                     const ambit_mat4_t *projection);
// The origin cancels out of these two.
AMBIT_API ambit_mat4f_t ambit_world_view_matrix(const ambit_transform_t *object,
                                                const ambit_transform_t *camera);
AMBIT_API ambit_mat4f_t ambit_world_view_projection_matrix(const ambit_transform_t *object,
                                                           const ambit_transform_t *camera,
                                                           const ambit_mat4_t *projection);
// The camera in render space, for lighting and fog.
AMBIT_API ambit_vec3f_t ambit_eye_position(ambit_vec3_t origin, const ambit_transform_t *camera);

// Other ways to hold an absolute position in floats

// In a shader, (a.high - b.high) + (a.low - b.low) is a - b, from about 48 bits of each.
typedef struct ambit_split {
    ambit_vec3f_t high, low;
} ambit_split_t;

// The position is (x, y, z) * cell_m + local, with 0 <= local < cell_m.
typedef struct ambit_cell_offset {
    int64_t x, y, z;
    ambit_vec3f_t local;
} ambit_cell_offset_t;

AMBIT_API ambit_split_t ambit_point_split(ambit_vec3_t absolute);
// AMBIT_ENOTFINITE; AMBIT_EINVAL unless cell_m is a positive float; AMBIT_ELIMIT beyond 2^53 cells.
AMBIT_API int ambit_point_to_cell(ambit_vec3_t absolute, double cell_m, ambit_cell_offset_t *offset);
AMBIT_API ambit_vec3_t ambit_point_from_cell(const ambit_cell_offset_t *offset, double cell_m);
// The absolute pose of something placed in a chunk or a station. If that turns, use ambit_pose_compose.
AMBIT_API ambit_pose_t ambit_pose_from_container(ambit_vec3_t center, const ambit_posef_t *local);

// Precision

// The gap between neighbouring floats at a distance: 8 mm at 100 km, 32 m at the Moon.
AMBIT_API double ambit_float_step(double distance_m);
// The budget for a precision: nearer to the origin than this, floats are at most step_m apart.
AMBIT_API double ambit_float_budget(double step_m);
// Whether all of a sphere, or all that a camera sees up to far_m, lies nearer to the origin than budget_m
// on every axis. NaN is never safe.
AMBIT_API bool ambit_object_is_safe(ambit_vec3_t origin, ambit_vec3_t center, double radius_m,
                                    double budget_m);
AMBIT_API bool ambit_view_is_safe(ambit_vec3_t origin, const ambit_transform_t *camera, double far_m,
                                  double budget_m);

AMBIT_END

#endif
