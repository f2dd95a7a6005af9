// Points, boxes, planes and transforms, to and from render space.
#include "grid/vec3.h"

#include <ambit/render.h>

#include <string.h>

enum { FRUSTUM_PLANES = 6 };

ambit_vec3f_t ambit_point_to_render(ambit_vec3_t origin, ambit_vec3_t absolute) {
    return amb_vec3_narrow(amb_vec3_subtract(absolute, origin));
}

ambit_vec3_t ambit_point_from_render(ambit_vec3_t origin, ambit_vec3f_t render) {
    return amb_vec3_add(origin, amb_vec3_widen(render));
}

void ambit_points_to_render(ambit_vec3_t origin, const ambit_vec3_t *absolute, size_t count,
                            ambit_vec3f_t *render) {
    for (size_t i = 0; i < count; i++)
        render[i] = amb_vec3_narrow(amb_vec3_subtract(absolute[i], origin));
}

static float narrow_down(double value) {
    float nearest = (float)value;
    return nearest > value ? nextafterf(nearest, -INFINITY) : nearest;
}

static float narrow_up(double value) {
    return -narrow_down(-value);
}

ambit_boxf_t ambit_box_to_render(ambit_vec3_t origin, ambit_box_t absolute) {
    ambit_vec3_t min = amb_vec3_subtract(absolute.min, origin), max = amb_vec3_subtract(absolute.max, origin);
    return (ambit_boxf_t){{narrow_down(min.x), narrow_down(min.y), narrow_down(min.z)},
                          {narrow_up(max.x), narrow_up(max.y), narrow_up(max.z)}};
}

ambit_box_t ambit_box_from_render(ambit_vec3_t origin, ambit_boxf_t render) {
    return (ambit_box_t){ambit_point_from_render(origin, render.min),
                         ambit_point_from_render(origin, render.max)};
}

ambit_planef_t ambit_plane_to_render(ambit_vec3_t origin, ambit_plane_t absolute) {
    return (ambit_planef_t){amb_vec3_narrow(absolute.normal),
                            (float)(absolute.d + amb_vec3_dot(absolute.normal, origin))};
}

ambit_plane_t ambit_plane_from_render(ambit_vec3_t origin, ambit_planef_t render) {
    ambit_vec3_t normal = amb_vec3_widen(render.normal);
    return (ambit_plane_t){normal, render.d - amb_vec3_dot(normal, origin)};
}

ambit_frustumf_t ambit_frustum_to_render(ambit_vec3_t origin, const ambit_frustum_t *absolute) {
    ambit_frustumf_t render;
    for (int i = 0; i < FRUSTUM_PLANES; i++)
        render.planes[i] = ambit_plane_to_render(origin, absolute->planes[i]);
    return render;
}

ambit_frustum_t ambit_frustum_from_render(ambit_vec3_t origin, const ambit_frustumf_t *render) {
    ambit_frustum_t absolute;
    for (int i = 0; i < FRUSTUM_PLANES; i++)
        absolute.planes[i] = ambit_plane_from_render(origin, render->planes[i]);
    return absolute;
}

ambit_transformf_t ambit_transform_to_render(ambit_vec3_t origin, const ambit_transform_t *absolute) {
    ambit_transformf_t render = {.position = ambit_point_to_render(origin, absolute->position),
                                 .scale = absolute->scale};
    memcpy(render.rotation, absolute->rotation, sizeof render.rotation);
    return render;
}

ambit_transform_t ambit_transform_from_render(ambit_vec3_t origin, const ambit_transformf_t *render) {
    ambit_transform_t absolute = {.position = ambit_point_from_render(origin, render->position),
                                  .scale = render->scale};
    memcpy(absolute.rotation, render->rotation, sizeof absolute.rotation);
    return absolute;
}

ambit_vec3f_t ambit_eye_position(ambit_vec3_t origin, const ambit_transform_t *camera) {
    return ambit_point_to_render(origin, camera->position);
}

ambit_pose_t ambit_pose_from_container(ambit_vec3_t center, const ambit_posef_t *local) {
    ambit_pose_t pose = {.position = ambit_point_from_render(center, local->position)};
    memcpy(pose.rotation, local->rotation, sizeof pose.rotation);
    return pose;
}
