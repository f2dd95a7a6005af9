#include "world.h"

constexpr float BOX_EDGE_M = 0.5f;
constexpr double DROP_M = 0.02, STAGGER_M = 0.04;

static void build_site(Physics &physics, size_t site) {
    auto add_box = [&](size_t box, ambit_vec3_t offset, const btVector3 &size,
                       float mass_kg) -> btRigidBody & {
        ambit_vec3_t ground = SITES[site].ground;
        ambit_vec3_t absolute = {ground.x + offset.x, ground.y + offset.y, ground.z + offset.z};
        return physics.add(box_id(site, box), site + 1, absolute, std::make_unique<btBoxShape>(size / 2),
                           mass_kg);
    };
    const btVector3 cube(BOX_EDGE_M, BOX_EDGE_M, BOX_EDGE_M);
    add_box(BOX_COUNT, {0, -0.5, 0}, {20, 1, 20}, 0);
    for (size_t box = 0; box <= TOP_BOX; box++) {
        double height = (static_cast<double>(box) + 0.5) * (BOX_EDGE_M + DROP_M);
        add_box(box, {box % 2 ? STAGGER_M : 0, height, 0}, cube, 10);
    }
    add_box(BOX_COUNT - 1, {0, BOX_EDGE_M / 2, 3}, cube, 10).setLinearVelocity({3, 0, 0});
}

void build_world(Physics &physics) {
    for (size_t site = 0; site < SITE_COUNT; site++)
        build_site(physics, site);
    btRigidBody &projectile =
        physics.add(PROJECTILE, 0, LAUNCH_POSITION, std::make_unique<btSphereShape>(0.1f), 1);
    projectile.setLinearVelocity({LAUNCH_VELOCITY.x, LAUNCH_VELOCITY.y, LAUNCH_VELOCITY.z});
    projectile.setAngularVelocity({LAUNCH_SPIN.x, LAUNCH_SPIN.y, LAUNCH_SPIN.z});
}
